#pragma once

#include <complex>
#include <span>
#include <vector>

#include "fields/algebra/gamma.hpp"
#include "kernels/all_to_all/fermion_set.hpp"

namespace modqcd {

/// M_ij(t) = Σ_x exp(-i p·x) left_i(x)† Γ right_j(x), for one momentum and several Γ. Every rank
/// has all of it.
struct MesonFields {
  /// Collective.
  MesonFields(const FermionSet& left, const FermionSet& right, std::span<const Gamma> gammas,
              const Momentum& momentum);

  /// The complex multiplications and additions that this takes, for each site and each pair i, j.
  static int products_per_site(std::size_t gammas);

  /// What one rank needs for sets of this size, on the host and in the back end together.
  static std::size_t bytes_needed(std::size_t vectors, std::size_t gammas,
                                  const Coordinate& lattice, SiteIndex local_sites);

  [[nodiscard]] std::size_t pairs() const { return static_cast<std::size_t>(rows) * columns; }
  [[nodiscard]] std::size_t index(int gamma, int slice) const {
    return (static_cast<std::size_t>(gamma) * slices + slice) * pairs();
  }

  int slices;
  int rows;
  int columns;
  std::vector<std::complex<double>> entries;  ///< [Γ][slice][i][j]
};

/// The MesonFields of one Γ.
struct OneGamma {
  const MesonFields& fields;
  int gamma;
};

/// Σ_t Σ_ij weights_ij sink_ij(t + k) conj(source_ij(t)), for each k. The terms with t + k ≥ T
/// have the factor `boundary_sign`. Collective.
std::vector<std::complex<double>> correlate(const OneGamma& sink, const OneGamma& source,
                                            std::span<const double> weights, int boundary_sign,
                                            const comm::Communicator& ranks);

}  // namespace modqcd
