#pragma once

#include "solvers/inverter.hpp"

namespace modqcd {

/// Makes a solution accurate on every time slice, however small it is there.
///
/// A heavy quark's solution falls by many orders of magnitude away from its source, so the norm of
/// the whole residual says nothing of the tail. This judges each slice by |b - A x|_t / |x|_t.
/// While some slices fail, it solves for the residual on those alone, and adds the correction to x.
/// The rounding errors of the large slices are no part of that source, so each round reaches
/// further into the tail, without limit.
class SliceRefinement final : public Inverter {
 public:
  /// With an infinite tolerance it only measures.
  SliceRefinement(LinearOperator& a, Inverter& inner, double slice_tolerance)
      : a_(a), inner_(inner), slice_tolerance_(slice_tolerance) {}

  Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) override;

  /// The largest |b - A x|_t / |x|_t of each column, after the last solve.
  [[nodiscard]] const PerColumn& worst_slices() const { return worst_slices_; }

  /// In double precision, while the inner inverter works on a correction.
  static constexpr int blocks_needed = 2;

 private:
  LinearOperator& a_;
  Inverter& inner_;
  double slice_tolerance_;
  PerColumn worst_slices_{};
};

}  // namespace modqcd
