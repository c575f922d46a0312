#pragma once

#include "kernels/dirac/site_sweep.hpp"

/// The kernels that read no neighbours.
namespace modqcd::dirac {

template <class F>
struct FieldSource {
  FiveDimView<F> in;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& at,
                                              const FinishSink<F>& /*sink*/) const {
    return in.load(at.index);
  }
};

template <SolverPrecision Precision>
int Launch<Precision>::local(const FiveDimField& in, const FiveDimField& out, const Finish& finish,
                             const SweepRange& range) {
  using F = Format<Precision>;
  return sweep<F>("local", FieldSource<F>{FiveDimView<F>(in)}, out, finish, range);
}

/// Updates x and p on its way, and yields the new p.
template <class F>
struct DirectionSource {
  FiveDimView<F> r;
  FiveDimView<F> p;
  FiveDimView<Format<accumulator_precision(F::precision)>> x;
  ColumnFactors<F> alpha;
  ColumnFactors<F> beta;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Point& at,
                                              const FinishSink<F>& /*sink*/) const {
    auto direction = p.load(at.index);
    auto solution = x.load(at.index);
    auto residual = r.fetch(at.index);
    const auto a = alpha.of(at.bundle);
    const auto b = beta.of(at.bundle);
    simd::unrolled<spin_colours>([&](auto i) { solution[i] += a * direction[i]; });
    x.store(at.index, solution);
    simd::unrolled<spin_colours>([&](auto i) {
      direction[i] = F::scale(residual) * F::unscaled(residual, i) + b * direction[i];
    });
    p.store(at.index, direction);
    return direction;
  }
};

template <SolverPrecision Precision>
void Launch<Precision>::update_direction(const DirectionUpdate& update) {
  using F = Format<Precision>;
  const DirectionSource<F> source{FiveDimView<F>(update.r), FiveDimView<F>(update.p),
                                  FiveDimView<Format<accumulator_precision(Precision)>>(update.x),
                                  ColumnFactors<F>(update.alpha), ColumnFactors<F>(update.beta)};
  sweep<F>("update_direction", source, update.q, {.matrix = &update.k},
           {0, update.q.shape().sites});
}

}  // namespace modqcd::dirac
