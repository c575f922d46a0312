#pragma once

#include <array>
#include <string_view>

namespace modqcd {

/// How the solver stores a field. Half is 16-bit fixed point with single-precision arithmetic.
enum class SolverPrecision { half, single, full };

/// As users write them, in the order of SolverPrecision.
inline constexpr std::array<std::string_view, 3> solver_precision_names{"half", "single", "double"};

constexpr std::string_view name_of(SolverPrecision precision) {
  return solver_precision_names[static_cast<int>(precision)];
}

}  // namespace modqcd
