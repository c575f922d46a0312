#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/parameter.hpp"
#include "base/quark_action.hpp"
#include "base/solver_settings.hpp"
#include "kernels/gauge/link_smearing.hpp"

namespace modqcd {

struct SolverTable {
  SolverSettings settings;
  bool skips_failures = false;
};

struct Quark {
  std::string name;
  QuarkAction action;
  SolverTable solver;
  std::string identity;  ///< its table in canonical form, without the solver's
  /// Otherwise its propagators come from elsewhere, and its action has only the boundary.
  bool is_solved_here = true;
  /// In turns. The action's boundary phases include it.
  std::array<double, dimensions> twist{};
  /// How the links of its operator and its conserved currents are smeared, if they are.
  std::optional<LinkSmearing> links{};

  /// Without the twist.
  [[nodiscard]] int boundary_sign(int direction) const;
};

/// The job's [solver] table, if it has one.
SolverTable read_common_solver(const Parameter& job);

/// Reads one [quark.*] table, with the defaults of the job's [solver].
Quark read_quark(const Parameter& table, const Parameter& job);

/// The table of the job's `section` that a parameter names, as in `quark = "light"`.
const Parameter& table_named_by(const Parameter& name, const Parameter& job,
                                std::string_view section);

}  // namespace modqcd
