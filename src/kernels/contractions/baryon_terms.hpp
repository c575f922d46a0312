// Wick's theorem for baryons, done once on the host.
//
// The correlator of any two three-quark operators is a sum of mixed determinants
//
//   det(X, Y, Z) = ε_abc ε_def X^ad Y^be Z^cf
//
// of three spin blocks of the propagators. Exchanging two quarks flips the sign of an ε as well, so
// all contractions enter with the same sign, and det is symmetric in its three arguments.
#pragma once

#include <array>
#include <complex>
#include <map>
#include <optional>
#include <vector>

#include "fields/algebra/gamma.hpp"

namespace modqcd {

/// Σ weight ε_abc (q1^aT A q2^b) q3^c, where A is Cγ5 for spin 1/2 and Cγ_k for spin 3/2.
struct BaryonOperator {
  struct Product {
    double weight;
    std::array<int, 3> flavours;  ///< which propagator each quark has, from 0 to 2
  };
  std::vector<Product> products;
  bool has_spin_three_halves = false;
};

/// A matrix on the baryon's spin, as a sum of gamma matrices.
struct SpinProjector {
  struct Part {
    std::complex<double> weight;
    Gamma gamma;
  };
  std::vector<Part> parts;

  /// (1 + sign γt)/2, times the spin -i γi γj along `axis` k if there is one (i, j, k cyclic).
  static SpinProjector parity(int sign, std::optional<int> axis = {});
};

/// One pass over the propagators gives this many correlators.
inline constexpr int baryon_channels = 2;

/// The three blocks of a determinant in rising order, each as 16 flavour + 4 sink spin + source
/// spin, and its weight in each channel.
using BaryonTerms = std::map<std::array<int, 3>, std::array<std::complex<double>, baryon_channels>>;

/// The terms of tr[ P ⟨O Ō⟩ ] for each projector P. Spin 3/2 uses the projector at rest.
BaryonTerms baryon_terms(const BaryonOperator& baryon,
                         const std::array<SpinProjector, baryon_channels>& projectors);

}  // namespace modqcd
