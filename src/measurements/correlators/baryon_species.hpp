#pragma once

#include <complex>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/contractions/baryon_terms.hpp"
#include "measurements/correlators/quark_lines.hpp"

namespace modqcd {

struct BaryonSpecies {
  std::string_view name;
  Names flavours;  ///< those of a table's `quarks`, in order
  BaryonOperator interpolator;
};

/// The product of the three quarks' signs at the time boundary.
int time_boundary_sign(const BaryonOperator& baryon, const std::vector<Propagators>& lines);

/// The species that a table's `baryon` names. The table's `quarks` must match its flavours.
const BaryonSpecies& read_baryon_species(const Parameter& table);

/// A member of the octet, such as "neutron" or "xi-", with the flavours u, d and s in that order.
BaryonOperator octet_baryon(std::string_view name);
BaryonOperator read_octet_baryon(const Parameter& name);

/// (1 + γt)/2 or its opposite, with the table's `polarisation` if it has one.
SpinProjector read_projector(const Parameter& table, int parity);

/// The table's `momenta`. Refuses any but zero at a wall sink.
std::vector<Momentum> read_baryon_momenta(const Parameter& table, const SinkQuarks& quarks);

/// Multiplies by `sign` the entries that lie past the last slice, in rows whose time counts from
/// `first_slice`.
void apply_boundary_sign(std::span<std::complex<double>> rows, int sign, int first_slice,
                         int times);

}  // namespace modqcd
