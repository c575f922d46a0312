#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "solvers/chebyshev.hpp"
#include "solvers/checkpoint.hpp"

namespace modqcd {

struct LanczosSettings {
  /// The vectors that Lanczos adds at a time.
  static constexpr int block = 4;
  /// The most that Lanczos and a normal operator borrow from the workspace, counted in
  /// single-precision vectors. It equals four vectors in double precision.
  static constexpr int workspace_vectors = 8;

  int count = 1;
  /// The bound on the residual of the filtered operator, relative to its eigenvalue. That is about
  /// the angle by which a vector is off.
  double tolerance = 1e-6;
  std::optional<int> basis{};  ///< vectors at which it restarts
  int max_restarts = 100;
  std::optional<Chebyshev> filter{};  ///< by default found from the spectrum

  static int smallest_basis(int count) { return count + 4 * block; }
  /// The number of vectors at which Lanczos restarts, rounded up to whole blocks.
  [[nodiscard]] int basis_size() const;
  /// The most that the eigensolver holds at once.
  [[nodiscard]] int vectors_needed() const;
  /// The settings that must match for a snapshot to be resumed. The tolerance is not among them.
  [[nodiscard]] std::string identity() const;
};

/// Orthonormal eigenvectors, by rising eigenvalue. Each is one column in single precision.
struct Eigenpairs {
  std::vector<FermionBlock> vectors;
  std::vector<double> values{};
  std::vector<double> residuals{};  ///< |A v - λ v|
};

struct LanczosOutcome {
  Eigenpairs pairs;
  Chebyshev filter{};
  int restarts = 0;
  std::int64_t applications = 0;  ///< of the operator to one vector
};

/// The lowest eigenpairs of a positive operator, by block Lanczos on a Chebyshev polynomial of it,
/// with full reorthogonalisation and thick restarts. Throws SolveError. It goes on from the
/// checkpoint's snapshot, if there is one, and offers its own before each new block. Collective.
LanczosOutcome lowest_eigenpairs(LinearOperator& a, const LanczosSettings& settings,
                                 Checkpoint& checkpoint);
LanczosOutcome lowest_eigenpairs(LinearOperator& a, const LanczosSettings& settings);

/// The Rayleigh quotients and residuals of these vectors, in double precision. Collective.
Eigenpairs measure_eigenpairs(LinearOperator& a, std::vector<FermionBlock> vectors);

}  // namespace modqcd
