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
        cold_hops_(arguments.board.cold_hops(arguments.parity)),
        halo_(static_cast<const HaloSpinor<F>*>(arguments.halo)),
        indexer_(arguments.in.shape()),
        bundles_(arguments.in.shape().bundles) {}

  KOKKOS_FORCEINLINE_FUNCTION Spinor<Vector> operator()(const Point& at,
                                                        const FinishSink<F>& sink) const {
    // Adding to -0 changes nothing, so the compiler drops the first additions.
    Spinor<Vector> sum;
    const auto zero = simd::broadcast<Vector>(-0.0);
    simd::unrolled<spin_colours>([&](auto i) { sum[i] = {zero, zero}; });

    const SpinorIndex origin = indexer_(at.bundle, 0, at.slice);
    const SpinorIndex stride = indexer_.slices;
    const auto index_of = [=](int site) { return origin + site * stride; };

    if constexpr (simd::enabled) {
      // One row at a time touches two spins of the sum, and those fit the registers. What will be
      // needed next is asked for a little in each step, since a burst would stall the core.
      const Neighbours* const neighbours = neighbours_ + at.site;
      const bool has_next = at.site + 1 < indexer_.sites;
      const unsigned cold = has_next ? cold_hops_[at.site + 1] : 0;
      simd::unrolled<2 * hops>([&](auto n) MODQCD_INLINE {
        constexpr int step = decltype(n)::value;
        constexpr int hop = step % hops;
        constexpr int row = step / hops;
        if ((cold >> hop & 1) != 0) {
          in_.template prefetch<row, 2>(index_of(neighbours[1].site[hop]));
        } else if (ReadsHalo && has_next && neighbours[1].site[hop] < 0) {
          const auto* const words = halo_spinor(neighbours[1].site[hop], at).word;
          constexpr int row_words = F::words_for(colours);
          simd::unrolled<row_words>(
              [&](auto k) MODQCD_INLINE { simd::prefetch(words + row * row_words + k); });
        }
        if (row == 1 && at.slice == 0) links_.template prefetch<hop>(at.site + 2);
        sink.template prefetch<step, 2 * hops>(at.index);
        add_hop<hop, row, 1>(sum, at, neighbours->site[hop], index_of(neighbours->site[hop]));
        simd::forget_loads();
      });
      simd::prefetch(neighbours + 4);
    } else {
      const Neighbours neighbours = neighbours_[at.site];
      simd::unrolled<hops>([&](auto hop) {
        add_hop<decltype(hop)::value, 0, 2>(sum, at, neighbours.site[hop],
                                            index_of(neighbours.site[hop]));
      });
    }
    return sum;
  }

 private:
  template <int Hop, int FirstRow, int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void add_hop(Spinor<Vector>& sum, const Point& at, int neighbour,
                                           SpinorIndex index) const {
    Spinor<Vector, Rows * colours> h;
    Vector scale;
    if (ReadsHalo && neighbour < 0) {
      const auto& received = halo_spinor(neighbour, at);
      simd::unrolled<Rows * colours>(
          [&](auto i) { h[i] = F::unscaled(received, FirstRow * colours + i); });
      scale = F::scale(received);
    } else {
      auto psi = in_.fetch(index);
      simd::unrolled<Rows * colours>([&](auto i) MODQCD_INLINE {
        using Projection = SpinProjection<Hop, FirstRow + decltype(i)::value / colours>;
        h[i] = Projection::template project<F>(psi, i % colours);
      });
      scale = F::scale(psi);
    }

    auto u = links_.template link<Hop>(at.site);
    const Vector factor = scale * links_.template factor<Hop>(at.site);
    simd::unrolled<Rows>([&](auto row) MODQCD_INLINE {
      auto moved = multiply(&u[0], &h[colours * row]);
      using Projection = SpinProjection<Hop, FirstRow + decltype(row)::value>;
      simd::unrolled<colours>(
          [&](auto colour) { Projection::add_to(sum, colour, factor, moved[colour]); });
    });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const HaloSpinor<F>& halo_spinor(
      int neighbour, const Point& at) const {
    return halo_[(static_cast<std::size_t>(~neighbour) * bundles_ + at.bundle) * indexer_.slices +
                 at.slice];
  }

  /// u h, as six chains of fused multiply-adds that advance side by side.
  KOKKOS_FORCEINLINE_FUNCTION static auto multiply(const Complex<typename F::Real>* u,
                                                   const Complex<Vector>* h) {
    Spinor<Vector, colours> z;
    simd::unrolled<colours>([&](auto j) MODQCD_INLINE {
      simd::unrolled<colours>([&](auto i) MODQCD_INLINE {
        const auto a = u[colours * i + j].re;
        z[i].re = j == 0 ? a * h[j].re : z[i].re + a * h[j].re;
        z[i].im = j == 0 ? a * h[j].im : z[i].im + a * h[j].im;
      });
      simd::unrolled<colours>([&](auto i) MODQCD_INLINE {
        const auto b = u[colours * i + j].im;
        z[i].re -= b * h[j].im;
        z[i].im += b * h[j].re;
      });
    });
    return z;
  }

  FiveDimView<F> in_;
  LinkView<typename F::Real, LinkRows> links_;
  const Neighbours* neighbours_;
  const std::uint8_t* cold_hops_;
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
