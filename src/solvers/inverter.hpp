// What inverters and guessers have in common. Each takes a LinearOperator, and often others of its
// kind, which must outlive it. So methods nest, and none knows which operator it serves.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>

#include "kernels/dirac/linear_operator.hpp"

namespace modqcd {

/// When a solve of A x = b is done.
struct Goal {
  double tolerance = 1e-8;               ///< on |b - A x| / |b|, in each column
  std::optional<PerColumn> reference{};  ///< a squared norm to take the place of |b|²
  int max_iterations = 100000;
  bool may_end_at_limit = false;   ///< whether x will do as it is after `max_iterations`
  bool starts_from_guess = false;  ///< whether a guesser has been at work on x already
  /// For CG on a domain-wall quark's reduced operator; see kernels/dirac/exit_walls.hpp. Any other
  /// than 1 spoils a guess from low modes, which are those of the unweighted A†A.
  double wall_weight = 1;
  /// Optional. It may throw, to end the solve.
  std::function<void(int iteration)> before_iteration{};
};

/// By column.
using Iterations = std::array<int, max_batch>;

class Inverter {
 public:
  virtual ~Inverter() = default;

  /// Improves x until it meets the goal. Both blocks are in double precision. Throws a SolveError
  /// for NaN, stagnation or the iteration limit. Collective.
  virtual Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) = 0;
};

/// Brings x nearer to the solution of A x = b, at a fixed cost and with no promise.
class Guesser {
 public:
  virtual ~Guesser() = default;

  /// Both blocks are in double precision. Collective.
  virtual void improve(const FermionBlock& b, const FermionBlock& x) = 0;
};

/// A fixed, positive approximation to the inverse of A†A.
class Preconditioner {
 public:
  virtual ~Preconditioner() = default;

  /// r and z must have the same shape and precision, and must not share memory. Collective.
  virtual void apply(const FermionBlock& r, const FermionBlock& z) = 0;
};

/// Runs one stage of a solve that has several. The stage may use the goal's iterations less those
/// already `spent`, and adds its own to `spent`. `restart` names the stage in an error message,
/// such as "a deflation".
void solve_stage(Inverter& inverter, const FermionBlock& b, const FermionBlock& x, Goal goal,
                 std::string_view restart, Iterations& spent);

}  // namespace modqcd
