#pragma once

#include "kernels/dirac/link_view.hpp"
#include "kernels/dirac/site_sweep.hpp"
#include "kernels/dirac/spin_projection.hpp"

namespace modqcd::dirac {

/// The Source (H ψ)(x) = -½ Σ_μ [ (1 - γμ) U_μ(x) ψ(x+μ) + (1 + γμ) U_μ(x-μ)† ψ(x-μ) ].
/// There is no kernel for the adjoint, since H† = γ5 H γ5.
template <class F, int LinkRows, bool ReadsHalo>
class HopSource {
  using Vector = typename F::Vector;

 public:
  explicit HopSource(const HopArguments& arguments)
      : in_(arguments.in),
        links_(arguments.links, arguments.parity),
        neighbours_(arguments.board.neighbours(arguments.parity)),
        halo_(static_cast<const HaloSpinor<F>*>(arguments.halo)),
        indexer_(arguments.in.shape()),
        bundles_(arguments.in.shape().bundles) {}

  KOKKOS_FORCEINLINE_FUNCTION Spinor<Vector> operator()(const Point& at) const {
    // Adding to -0 changes nothing, so the compiler drops the first additions.
    Spinor<Vector> sum;
    const auto zero = simd::broadcast<Vector>(-0.0);
    simd::unrolled<spin_colours>([&](auto i) { sum[i] = {zero, zero}; });

    if constexpr (simd::enabled) {
      // One row at a time touches two spins of the sum, and those fit the registers.
      const Neighbours& neighbours = neighbours_[at.site];
      simd::unrolled<2 * hops>([&](auto n) MODQCD_INLINE {
        constexpr int hop = decltype(n)::value % hops;
        constexpr int row = decltype(n)::value / hops;
        prefetch_for_next_site<hop, row>(at);
        add_hop<hop, row, 1>(sum, at, neighbours.site[hop]);
        simd::forget_loads();
      });
    } else {
      const Neighbours neighbours = neighbours_[at.site];
      simd::unrolled<hops>(
          [&](auto hop) { add_hop<decltype(hop)::value, 0, 2>(sum, at, neighbours.site[hop]); });
    }
    return sum;
  }

 private:
  template <int Hop, int FirstRow, int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void add_hop(Spinor<Vector>& sum, const Point& at,
                                           int neighbour) const {
    Spinor<Vector, Rows * colours> h;
    Vector scale;
    if (ReadsHalo && neighbour < 0) {
      const auto& received =
          halo_[(static_cast<std::size_t>(~neighbour) * bundles_ + at.bundle) * indexer_.slices +
                at.slice];
      simd::unrolled<Rows * colours>(
          [&](auto i) { h[i] = F::unscaled(received, FirstRow * colours + i); });
      scale = F::scale(received);
    } else {
      const auto psi = in_.fetch(indexer_(at.bundle, neighbour, at.slice));
      simd::unrolled<Rows * colours>([&](auto i) MODQCD_INLINE {
        using Projection = SpinProjection<Hop, FirstRow + decltype(i)::value / colours>;
        h[i] = Projection::template project<F>(psi, i % colours);
      });
      scale = F::scale(psi);
    }

    const auto u = links_.template link<Hop>(at.site);
    const Vector factor = scale * links_.template factor<Hop>(at.site);
    simd::unrolled<Rows * colours>([&](auto i) MODQCD_INLINE {
      constexpr int row = decltype(i)::value / colours;
      constexpr int colour = decltype(i)::value % colours;
      SpinProjection<Hop, FirstRow + row>::add_to(sum, colour, factor,
                                                  dot(&u[colours * colour], &h[colours * row]));
    });
  }

  /// Σ_j u_j h_j over three colours, as two chains of fused multiply-adds.
  KOKKOS_FORCEINLINE_FUNCTION static Complex<Vector> dot(const Complex<typename F::Real>* u,
                                                         const Complex<Vector>* h) {
    Complex<Vector> z{u[0].re * h[0].re, u[0].re * h[0].im};
    simd::unrolled<colours>([&](auto j) MODQCD_INLINE {
      if (j > 0) {
        z.re += u[j].re * h[j].re;
        z.im += u[j].re * h[j].im;
      }
      z.re -= u[j].im * h[j].im;
      z.im += u[j].im * h[j].re;
    });
    return z;
  }

  template <int Hop, int Row>
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_for_next_site(const Point& at) const {
    if (at.site + 1 == indexer_.sites) return;
    if (Hop == 0 && Row == 0 && at.slice == 0) links_.prefetch(at.site + 1);
    if (!(mask_ >> Hop & 1)) return;
    const int neighbour = neighbours_[at.site + 1].site[Hop];
    if (neighbour >= 0) in_.template prefetch<Row, 2>(indexer_(at.bundle, neighbour, at.slice));
  }

  int mask_ = std::getenv("TUNE_PF") ? atoi(std::getenv("TUNE_PF")) : 0;
  FiveDimView<F> in_;
  LinkView<typename F::Real, LinkRows> links_;
  const Neighbours* neighbours_;
  const HaloSpinor<F>* halo_;
  FiveDimIndexer<F> indexer_;
  int bundles_;
};

template <class F, int LinkRows, bool ReadsHalo>
int launch_hop(const HopArguments& arguments, const SweepRange& range) {
  return sweep<F>("hop", HopSource<F, LinkRows, ReadsHalo>(arguments), arguments.out,
                  arguments.finish, range);
}

template <SolverPrecision Precision>
int Launch<Precision>::hop(const HopArguments& arguments, const SweepRange& range) {
  using F = Format<Precision>;
  const bool reads_halo = arguments.halo != nullptr;
  if constexpr (!simd::enabled) {
    if (arguments.links.rows() == 2) {
      return reads_halo ? launch_hop<F, 2, true>(arguments, range)
                        : launch_hop<F, 2, false>(arguments, range);
    }
  }
  return reads_halo ? launch_hop<F, 3, true>(arguments, range)
                    : launch_hop<F, 3, false>(arguments, range);
}

}  // namespace modqcd::dirac
