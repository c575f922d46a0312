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
  /// If the quark is solved by MADWF, this is the action with a shorter fifth dimension.
  std::shared_ptr<const StandIn> madwf{};
  /// If this is true, a solve that reaches max_iterations counts as done and not as failed.
  bool may_end_at_limit = false;
  /// The multigrid's set-up. It is set once the multigrid has been chosen for a task's solves.
  std::shared_ptr<const SetUp> set_up{};
};

struct Quark {
  std::string name;
  QuarkAction action;
  SolverTable solver;
  std::string identity;  ///< its table in canonical form, without the solver's
  /// False if files or another code give the propagators. `action` then has only the boundary.
  bool is_solved_here = true;
  /// The twist, in units of 2π. The action's boundary phases include it.
  std::array<double, dimensions> twist{};
  /// How the links of its operator and its conserved currents are smeared, if they are.
  std::optional<LinkSmearing> links{};
  /// Set if it stands in for a longer quark.
  std::shared_ptr<const StandIn> stand_in{};

  /// 1 if the quark is periodic in this direction, and -1 if antiperiodic. It ignores the twist.
  [[nodiscard]] int boundary_sign(int direction) const;
};

/// The job's [solver] table, if it has one.
SolverTable read_common_solver(const Parameter& job);

/// Reads one [quark.*] table, with the defaults of the job's [solver].
Quark read_quark(const Parameter& table, const Parameter& job);

/// The table of the quark whose operator and `low_modes` the solver iterates with. That is this
/// quark's own table, or the one that its `madwf` names.
const Parameter& iterated_quark(const Parameter& table, const Parameter& job);

/// The table of the job's `section` that a parameter names, as in `quark = "light"`.
const Parameter& table_named_by(const Parameter& name, const Parameter& job,
                                std::string_view section);

}  // namespace modqcd
