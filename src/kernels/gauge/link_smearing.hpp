#pragma once

#include <array>
#include <optional>

#include "fields/field.hpp"

/// docs/conventions.md has the formulas. All calls are collective.
namespace modqcd {

struct LinkSmearing {
  enum class Kind { ape, stout, hyp, flow };

  Kind kind = Kind::ape;
  /// For APE this is the link's weight, and a staple has 1. For stout it is ρ, for the flow ε.
  double weight = 0;
  int steps = 1;
  bool is_spatial = true;  ///< whether APE and stout leave out time-like links and staples

  /// Chroma stops APE's projection to SU(3) once a sweep changes the summed trace of a direction's
  /// links by less than the fraction `accuracy`. Without this, each link converges fully.
  struct EarlyEnd {
    double accuracy;
    int most_sweeps;
  };
  std::optional<EarlyEnd> early_end{};

  std::array<double, 3> alphas{0.75, 0.6, 0.3};  ///< HYP: α1, α2 and α3

  /// The complex numbers on each site that smearing needs beside its result.
  [[nodiscard]] int working_components() const;
};

/// Returns the smeared links, with their halo filled.
GaugeField smeared_links(const GaugeField& links, const LinkSmearing& smearing);

}  // namespace modqcd
