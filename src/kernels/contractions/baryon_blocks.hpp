// A baryon block is a baryon at the sink, summed over a time slice with a momentum, whose three
// quarks are still open at the source. Correlators of several baryons are sums of products of
// blocks, so they need no sum over pairs of sites.
//
// All spins here are in Dirac's basis, where γt = diag(1, 1, -1, -1) and a baryon of positive
// parity has half as many terms. The matrix R = (γ5 + γt)/√2 leads there and back.
#pragma once

#include <array>
#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "fields/field.hpp"
#include "kernels/contractions/baryon_terms.hpp"
#include "kernels/contractions/momentum_projection.hpp"

namespace modqcd {

/// One spin state of a baryon: Σ weight ε_abc (q1^aT A q2^b) q3^c, with one spin of q3.
struct BaryonState {
  struct Product {
    std::complex<double> weight;
    std::array<int, 3> flavours;  ///< the same in each product, but for their order
    Gamma diquark;                ///< A
    int third_spin;
  };
  std::vector<Product> products;
};

/// The state of positive parity, for an operator of spin 1/2. `spin` is 0 for up and 1 for down.
inline BaryonState spin_state(const BaryonOperator& baryon, int spin) {
  BaryonState state;
  for (const auto& [weight, flavours] : baryon.products) {
    state.products.push_back({weight, flavours, gamma_x * gamma_z, spin});  // R leaves Cγ5 as it is
  }
  return state;
}

/// A quark at the source, as 12 flavour + 3 spin + colour.
using SourceQuark = int;

constexpr int flavour_of(SourceQuark quark) {
  return quark / FermionField::site_components;
}

/// R S R for the propagator S of each flavour. Components [SourceQuark][sink spin][sink colour].
struct DiracQuarks : Field {
  explicit DiracQuarks(std::span<const PropagatorField> propagators);
};

/// An entry of a block is the state's sum over the determinant of the propagators between its three
/// quarks and these.
struct BlockEntry {
  int state;
  std::array<SourceQuark, 3> quarks;
};

/// Computes the wanted entries of the blocks of some states.
class BaryonBlocks {
 public:
  /// For each entry Σ_x exp(-i p·(x - x0)) of it, as [momentum][time from x0].
  using Sums = std::vector<std::vector<std::complex<double>>>;

  BaryonBlocks() = default;
  BaryonBlocks(std::span<const BaryonState> states, std::span<const BlockEntry> entries);

  [[nodiscard]] std::size_t entries() const { return entries_; }

  /// Every rank gets all sums. Collective.
  [[nodiscard]] Sums project(const DiracQuarks& quarks, const Projection& projection) const;

  /// The tables of one pass over the propagators.
  struct Pass;

 private:
  std::vector<std::shared_ptr<const Pass>> passes_;
  std::size_t entries_ = 0;
};

}  // namespace modqcd
