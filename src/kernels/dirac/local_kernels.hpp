#pragma once

#include "kernels/dirac/site_sweep.hpp"

/// The kernels that read no neighbours.
namespace modqcd::dirac {

/// Spinors between a prefetch and its use. A prefetch past the end of a field does no harm.
inline constexpr int lookahead = 2;

template <class F>
struct FieldSource {
  FiveDimView<F> in;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& at,
                                              const FinishSink<F>& /*sink*/) const {
    in.prefetch(at.index + lookahead);
    return in.load(at.index);
  }
};

template <SolverPrecision Precision>
int Launch<Precision>::local(const FiveDimField& in, const FiveDimField& out, const Finish& finish,
                             const SweepRange& range) {
  using F = Format<Precision>;
  return sweep<F>("local", FieldSource<F>{FiveDimView<F>(in)}, out, finish, range);
}

/// Stores the next direction on its way.
template <class F>
struct DirectionSource {
  FiveDimView<F> r;
  FiveDimView<F> p;
  FiveDimView<F> next;
  ColumnFactors<F> beta;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& at,
                                              const FinishSink<F>& /*sink*/) const {
    r.prefetch(at.index + lookahead);
    auto direction = r.load(at.index);
    p.prefetch(at.index + lookahead);
    auto previous = p.fetch(at.index);
    const auto factor = beta.of(at.bundle) * F::scale(previous);
    simd::unrolled<spin_colours>(
        [&](auto i) { direction[i] += factor * F::unscaled(previous, i); });
    next.store(at.index, direction);
    return direction;
  }
};

template <SolverPrecision Precision>
void Launch<Precision>::update_direction(const DirectionUpdate& update) {
  using F = Format<Precision>;
  const DirectionSource<F> source{FiveDimView<F>(update.r), FiveDimView<F>(update.p),
                                  FiveDimView<F>(update.next, update.next.outgrows_cache()),
                                  ColumnFactors<F>(update.beta)};
  sweep<F>("update_direction", source, update.q, {.matrix = &update.k},
           {0, update.q.shape().sites});
}

}  // namespace modqcd::dirac
