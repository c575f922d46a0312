#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measurements/quarks/low_modes.hpp"
#include "measurements/quarks/quark.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd {

/// The whole set, for a step that has its parts from `first_input` on.
std::vector<FermionBlock> joined_parts(const LowModes& modes, const TaskContext& context,
                                       int first_input);

/// What a quark's `low_modes` add to its solves on one source: starting guesses and, if the solver
/// groups hold them, the modes themselves.
class Deflation {
 public:
  /// Nothing if the quark has no `low_modes`. Otherwise it adds the tasks that make them, and the
  /// guesses for the solves of `solved` on each of the source's `steps`. Compressed modes in the
  /// solver groups add nothing here either, since they are the multigrid's.
  static std::optional<Deflation> read(const Quark& solved, const Parameter& quark_table,
                                       const std::string& source, int steps, TaskSetup& setup);

  /// For sources with so many columns that guesses for all would not fit. Nothing unless the solver
  /// groups hold the quark's modes.
  static std::optional<Deflation> without_guesses(const Parameter& quark_table, TaskSetup& setup);

  /// Picks single precision for a tight solve without the modes, as half would lose their gain.
  void adapt(SolverSettings& settings) const;

  void add_inputs(int index, std::vector<ObjectName>& inputs) const;

  /// Adds the guesses and modes to a request. They are the step's inputs from `first_input` on.
  void add_to(SolveRequest& request, const TaskContext& context, int first_input) const;

  /// What the rounds with compressed modes have spent on each column. Without those it is empty.
  [[nodiscard]] std::vector<SolveRecord> rounds(const TaskContext& context, int first_input) const;

 private:
  /// Compressed modes work in rounds before the solve, and so are not among its inputs.
  [[nodiscard]] bool has_rounds() const { return modes_.parts.empty(); }

  Deflation(std::optional<std::string> guesses, LowModes modes);

  std::optional<std::string> guesses_;  ///< the task that makes them
  LowModes modes_;
};

}  // namespace modqcd
