#pragma once

#include <optional>

#include "fields/field.hpp"

/// docs/measurements.md has the formulas. All calls are collective.
namespace modqcd {

struct LinkSmearing {
  enum class Kind { ape, stout };

  Kind kind = Kind::ape;
  double weight = 0;  ///< APE: of the link, against 1 for each staple; stout: ρ
  int steps = 1;
  bool is_spatial = true;  ///< whether time-like links and staples are left out

  /// Chroma ends APE's projection to SU(3), for all links of a direction at once, when a sweep
  /// changes their summed trace by less than `accuracy` of it. Otherwise each goes on to rounding.
  struct EarlyEnd {
    double accuracy;
    int most_sweeps;
  };
  std::optional<EarlyEnd> early_end{};
};

/// The result's halo is filled.
GaugeField smeared_links(const GaugeField& links, const LinkSmearing& smearing);

}  // namespace modqcd
