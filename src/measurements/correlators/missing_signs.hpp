#pragma once

#include <string>

#include "base/dataset.hpp"
#include "base/parameter.hpp"

namespace modqcd {

/// A quark that is antiperiodic in time changes its sign beyond the last slice T - 1. Mesons and
/// their matrix elements are stored without such signs, which cancel if all their quarks have the
/// same boundary. Otherwise the signs must be applied before sources are averaged.
struct MissingSigns {
  int of_time = 1;        ///< on the entries k with t0 + k ≥ T
  int of_separation = 1;  ///< on all entries, if t0 + separation ≥ T

  /// For a [measure] table of a job whose shorthands are written out.
  static MissingSigns of(const Parameter& measurement, const Parameter& job);

  [[nodiscard]] bool any() const { return of_time < 0 || of_separation < 0; }

  /// Multiplies the correlators in one folder of a result file. A second call undoes the first.
  void apply(const std::string& folder, Datasets& results) const;
};

/// The product of the time boundaries of a table's `quarks`.
int meson_boundary_sign(const Parameter& table, const Parameter& job);

}  // namespace modqcd
