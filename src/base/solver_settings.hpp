#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "base/solver_precision.hpp"

namespace modqcd {

/// The Krylov method. docs/light-quarks.md says when each is the fastest.
enum class SolverMethod { cg, block, multigrid, bicgstab };

/// As users write them, in the order of SolverMethod.
inline constexpr std::array<std::string_view, 4> solver_method_names{"cg", "block", "multigrid",
                                                                     "bicgstab"};

constexpr std::string_view name_of(SolverMethod method) {
  return solver_method_names[static_cast<int>(method)];
}

inline constexpr double least_wall_weight = 0.1;

struct SolverSettings {
  double tolerance = 1e-8;  ///< on the true residual
  int max_iterations = 100000;
  /// The precision between reliable updates. By default it is half, and single for BiCGStab.
  std::optional<SolverPrecision> precision{};
  /// Right-hand sides solved together, 1 to 12. The default of plain CG and BiCGStab is 1 on a GPU
  /// and 4 on a CPU, and that of the other methods 12.
  std::optional<int> batch{};
  /// The tolerance on each time slice's residual, relative to the solution there. The default
  /// follows from `tolerance`. A value of 1 or more turns this check off.
  std::optional<double> slice_tolerance{};
  /// By default plain CG, or BiCGStab for a quark without a fifth dimension.
  std::optional<SolverMethod> method{};
  /// For plain CG on a domain-wall quark, from `least_wall_weight` to 1; see docs/solver.md. The
  /// default follows from the action.
  std::optional<double> wall_weight{};

  bool operator==(const SolverSettings&) const = default;
};

/// The cost and the accuracy of the solve for one right-hand side.
struct SolveRecord {
  double true_residual = 0;
  int iterations = 0;
  double seconds = 0;         ///< its share of the batch's time
  double slice_residual = 0;  ///< of the worst time slice, as for slice_tolerance
};

}  // namespace modqcd
