#pragma once

#include <string_view>
#include <vector>

#include "kernels/contractions/baryon_terms.hpp"
#include "measurements/quarks/propagator.hpp"

namespace modqcd {

struct BaryonSpecies {
  std::string_view name;
  Names flavours;  ///< those of a table's `quarks`, in order
  BaryonOperator interpolator;

  /// The product of the three quarks' signs at the time boundary.
  [[nodiscard]] int boundary_sign(const std::vector<Propagators>& lines) const;
};

/// The one that a table's `baryon` names, with as many flavours as it has `quarks`.
const BaryonSpecies& read_baryon_species(const Parameter& table);

/// (1 + γt)/2 or its opposite, with the table's `polarisation` if it has one.
SpinProjector read_projector(const Parameter& table, int parity);

}  // namespace modqcd
