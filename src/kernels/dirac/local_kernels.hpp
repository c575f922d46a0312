#pragma once

#include "kernels/dirac/site_sweep.hpp"

/// The kernels that read no neighbours.
namespace modqcd::dirac {

/// Spinors between a prefetch and its use. A prefetch past the end of a field does no harm.
inline constexpr int lookahead = 2;

template <class F>
struct FieldSource {
  FermionView<F> in;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& at,
                                              const FinishSink<F>& /*sink*/) const {
    in.prefetch(at.index + lookahead);
    return in.load(at.index);
  }
};

template <SolverPrecision Precision, class TermKind>
int Launch<Precision, TermKind>::local(const FermionBlock& in, const FermionBlock& out,
                                       const Finish& finish, const SweepRange& range) {
  using F = Format<Precision>;
  return sweep<F, TermKind>("local", FieldSource<F>{FermionView<F>(in)}, out, finish, range);
}

/// Stores the next direction on its way.
template <class F>
struct DirectionSource {
  FermionView<F> r;
  FermionView<F> p;
  FermionView<F> next;
  ColumnFactors<F> beta;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& at,
                                              const FinishSink<F>& /*sink*/) const {
    r.prefetch(at.index + lookahead);
    auto direction = r.load(at.index);
    p.prefetch(at.index + lookahead);
    auto previous = p.fetch(at.index);
    const auto factor = beta.of(at.column) * F::scale(previous);
    simd::unrolled<spin_colours>(
        [&](auto i) { direction[i] += factor * F::unscaled(previous, i); });
    next.store(at.index, direction);
    return direction;
  }
};

template <SolverPrecision Precision, class TermKind>
void Launch<Precision, TermKind>::redirect(const NewDirection& direction, const FermionBlock& out,
                                           const Finish& finish) {
  using F = Format<Precision>;
  const DirectionSource<F> source{FermionView<F>(direction.r), FermionView<F>(direction.p),
                                  FermionView<F>(direction.next, direction.next.outgrows_cache()),
                                  ColumnFactors<F>(direction.beta)};
  sweep<F, TermKind>("redirect", source, out, finish, {0, out.space().board().sites()});
}

}  // namespace modqcd::dirac
