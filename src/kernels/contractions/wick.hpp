// Wick's theorem, done on the host for every contraction of quarks at a sink with quarks at a
// source.
#pragma once

#include <array>
#include <complex>
#include <span>
#include <vector>

#include "kernels/contractions/baryon_terms.hpp"

namespace modqcd {

/// +1 if an even number of exchanges sorts the numbers, and otherwise -1.
int permutation_sign(std::span<const int> numbers);

/// Weights are of order 1, unless they have cancelled up to rounding.
inline bool has_cancelled(const std::complex<double>& weight) {
  return std::abs(weight) < 1e-12;
}

/// Sink quark k is joined to source quark `partners[k]`.
struct Pairing {
  int sign;  ///< of that permutation
  std::vector<int> partners;
};

/// All ways to join each quark at the sink to one of its flavour at the source.
std::vector<Pairing> wick_pairings(std::span<const int> sink_flavours,
                                   std::span<const int> source_flavours);

/// A pairing of three quarks. The sign of the permutation cancels against that of an ε.
struct BaryonContraction {
  double weight;
  std::array<int, 3> flavours;  ///< at the sink
  std::array<int, 3> partners;
};

/// All contractions of ⟨O Ō⟩, where O is the baryon's operator.
std::vector<BaryonContraction> baryon_contractions(const BaryonOperator& baryon);

/// A sum of gamma matrices.
using SpinMatrix = std::vector<SpinProjector::Part>;

SpinMatrix operator*(const SpinMatrix& a, const SpinMatrix& b);

struct SpinEntry {
  int row;
  int column;
  std::complex<double> value;
};

/// Four for each gamma matrix of the sum. Those in the same place add up.
std::vector<SpinEntry> spin_entries(const SpinMatrix& matrix);

/// The factor sink(α1, α2) source(β1, β2) spectator(β3, α3) on the spins α at the sink and β at the
/// source.
struct BaryonSpins {
  SpinMatrix sink;
  SpinMatrix source;
  SpinMatrix spectator;
};

/// Adds the contractions, summed over all spins, to one channel.
void add_baryon_terms(BaryonTerms& terms, int channel,
                      std::span<const BaryonContraction> contractions, const BaryonSpins& spins);

}  // namespace modqcd
