// Two baryons that start at one point and end with the momenta p and -p.
//
// Their correlator is a sum over determinants of the propagators between six quarks at the sink and
// six at the source. Laplace's expansion splits each into products of two determinants of three
// rows, one for each baryon at the sink. Those are entries of baryon blocks.
#pragma once

#include <array>
#include <complex>
#include <span>
#include <vector>

#include "kernels/contractions/baryon_blocks.hpp"

namespace modqcd {

/// Σ weight B_first B_second, where each is a place in a list of BaryonStates.
struct PairState {
  struct Product {
    double weight;
    int first;
    int second;
  };
  std::vector<Product> products;
};

/// Σ_xy exp(-i p·(x - y)) ⟨ sink(x, y) source† ⟩, with the first baryon of the sink at x.
struct PairChannel {
  PairState sink;
  PairState source;
};

class TwoBaryons {
 public:
  TwoBaryons(std::span<const BaryonState> states, std::span<const PairChannel> channels);

  /// Two baryons of spin 1/2. The channels are the singlet and then the three states of the
  /// triplet.
  static TwoBaryons by_total_spin(const BaryonOperator& first, const BaryonOperator& second);
  /// The same for a proton (u d) u and a neutron (d u) d of the flavours u and d.
  static TwoBaryons proton_and_neutron();

  /// As [channel][momentum][time from x0] on every rank, without any sign for the time boundary.
  /// `quarks` has one propagator for each flavour. Collective.
  [[nodiscard]] std::vector<std::complex<double>> correlators(
      std::span<const PropagatorField> quarks, const Projection& projection) const;

  /// What each rank needs for the sums of the blocks, beside one more copy of its quarks.
  [[nodiscard]] std::size_t block_bytes(std::size_t momenta, int times) const;

 private:
  /// weight × an entry of the first baryon's blocks × one of the second's
  struct Term {
    std::complex<double> weight;
    std::array<int, 2> entries;
  };

  std::vector<std::vector<Term>> channels_;
  std::array<BaryonBlocks, 2> blocks_;
};

}  // namespace modqcd
