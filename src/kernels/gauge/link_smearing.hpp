#pragma once

#include <array>
#include <optional>

#include "fields/field.hpp"

/// docs/conventions.md has the formulas. All calls are collective.
namespace modqcd {

struct LinkSmearing {
  enum class Kind { ape, stout, hyp, flow };

  Kind kind = Kind::ape;
  /// APE: of the link, against 1 for each staple. Stout: ρ. Flow: the time of one step.
  double weight = 0;
  int steps = 1;
  bool is_spatial = true;  ///< whether APE and stout leave out time-like links and staples

  /// Chroma ends APE's projection to SU(3), for all links of a direction at once, when a sweep
  /// changes their summed trace by less than `accuracy` of it. Otherwise each goes on to rounding.
  struct EarlyEnd {
    double accuracy;
    int most_sweeps;
  };
  std::optional<EarlyEnd> early_end{};

  std::array<double, 3> alphas{0.75, 0.6, 0.3};  ///< HYP: α1, α2 and α3

  /// The complex numbers on each site that smearing needs beside its result.
  [[nodiscard]] int working_components() const;
};

/// The result's halo is filled.
GaugeField smeared_links(const GaugeField& links, const LinkSmearing& smearing);

}  // namespace modqcd
