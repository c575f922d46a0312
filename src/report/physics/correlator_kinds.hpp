#pragma once

#include <string>

#include "base/dataset.hpp"

namespace modqcd::report {

enum class CorrelatorKind {
  meson,
  conserved_vector,
  ward,
  baryon,
  two_pion,
  two_baryon,
  three_point,
  feynman_hellmann,
  four_quark,
  loop,
  users_own,
  none
};

/// What one measurement gives to average on one configuration.
struct MeasuredCorrelators {
  CorrelatorKind kind;
  /// By name. Each has real or complex numbers, and its axes run from the source to the time.
  Datasets datasets;
};

/// Tells the kind from the names of the datasets, so it works on files without a job's text too.
MeasuredCorrelators correlators_of(const Datasets& results, const std::string& measurement);

}  // namespace modqcd::report
