#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "solvers/hermitian_operator.hpp"

namespace modqcd {

struct LanczosSettings {
  int count = 1;
  /// On the residual of the filtered operator, relative to its eigenvalue. That is about the angle
  /// by which a vector is off.
  double tolerance = 1e-6;
  std::optional<int> basis{};  ///< vectors at which it restarts
  int max_restarts = 100;
  std::optional<Chebyshev> filter{};  ///< by default found from the spectrum

  static int smallest_basis(int count) { return count + 4 * HermitianOperator::block; }
  /// In whole blocks.
  [[nodiscard]] int basis_size() const;
  /// The most that the eigensolver holds at once.
  [[nodiscard]] int vectors_needed() const;
};

/// Orthonormal eigenvectors, by rising eigenvalue.
struct Eigenpairs {
  std::vector<PlainVector> vectors;
  std::vector<double> values{};
  std::vector<double> residuals{};  ///< |A v - λ v|
};

struct LanczosOutcome {
  Eigenpairs pairs;
  Chebyshev filter{};
  int restarts = 0;
  std::int64_t applications = 0;  ///< of the operator to one vector
};

/// The lowest eigenpairs, by block Lanczos on a Chebyshev polynomial of the operator, with full
/// reorthogonalisation and thick restarts. Throws SolveError, or StoppedEarly if `should_stop` says
/// so on any rank. Collective.
LanczosOutcome lowest_eigenpairs(HermitianOperator& a, const LanczosSettings& settings,
                                 const std::function<bool()>& should_stop = {});

/// The Rayleigh quotients and residuals of these vectors, in double precision. Collective.
Eigenpairs measure_eigenpairs(HermitianOperator& a, std::vector<PlainVector> vectors);

}  // namespace modqcd
