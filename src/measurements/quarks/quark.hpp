#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "base/parameter.hpp"
#include "base/quark_action.hpp"
#include "base/solver_settings.hpp"
#include "kernels/gauge/link_smearing.hpp"

namespace modqcd {

struct SetUp;
struct StandIn;

struct SolverTable {
  SolverSettings settings;
  bool skips_failures = false;
  /// The shorter action by which MADWF solves, if it does.
  std::shared_ptr<const StandIn> madwf{};
  /// Whether a solve that reaches max_iterations is done, and has not failed.
  bool may_end_at_limit = false;
  /// That of the multigrid, once it has been chosen for a task's solves.
  std::shared_ptr<const SetUp> set_up{};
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
  /// Set if it stands in for a longer quark.
  std::shared_ptr<const StandIn> stand_in{};

  /// Without the twist.
  [[nodiscard]] int boundary_sign(int direction) const;
};

/// The job's [solver] table, if it has one.
SolverTable read_common_solver(const Parameter& job);

/// Reads one [quark.*] table, with the defaults of the job's [solver].
Quark read_quark(const Parameter& table, const Parameter& job);

/// The table of the quark on whose operator the solves of this one iterate, and whose `low_modes`
/// they use: its own, or the one that its `madwf` names.
const Parameter& iterated_quark(const Parameter& table, const Parameter& job);

/// The table of the job's `section` that a parameter names, as in `quark = "light"`.
const Parameter& table_named_by(const Parameter& name, const Parameter& job,
                                std::string_view section);

}  // namespace modqcd
