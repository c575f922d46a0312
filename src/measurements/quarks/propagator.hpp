#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "measurements/quarks/quark.hpp"
#include "measurements/sources/source.hpp"
#include "tasks/registry.hpp"

namespace modqcd {

/// The solves of one quark on each step of one source.
class Propagators {
 public:
  /// All that one solve finds, in the terms of docs/conventions.md. A twist is spread over the
  /// links, as it is for the propagator.
  struct Solution {
    Solution(const Lattice& lattice, int ls);

    std::vector<PropagatorField> slices;  ///< ψ_s for the twelve columns
    PropagatorField source;               ///< η
  };

  /// From the parameters that name the two. However many measurements ask for the same pair, it is
  /// solved once.
  Propagators(const Parameter& quark, const Parameter& source, TaskSetup& setup);
  /// On a source by its own name, such as one that a measurement has added. With `boundary_turns`,
  /// the quark's boundary phases are exp(2π i turns), and its propagators are not periodic.
  Propagators(const Parameter& quark, const std::string& source, TaskSetup& setup,
              const std::optional<std::array<double, dimensions>>& boundary_turns = {});

  [[nodiscard]] const Quark& quark() const { return quark_; }
  [[nodiscard]] const SourceTask& source() const { return source_; }

  /// A PropagatorField.
  [[nodiscard]] ObjectName field(int index) const;
  /// The WardSums of that solve. Only a task of the solver's role can read them. Throws an
  /// InputError for a quark without a fifth dimension.
  [[nodiscard]] ObjectName ward_sums(int index) const;
  /// A Solution. It is as large as Ls + 1 propagators, so its reader should have the solver's role.
  /// Throws an InputError for a quark that the job does not solve. A Wilson quark has one slice.
  [[nodiscard]] ObjectName solution(int index) const;
  /// The GaugeField of the quark's operator, without its boundary phases.
  [[nodiscard]] const ObjectName& links() const { return links_; }

 private:
  /// Says whether that task is new.
  bool name_task(const std::string& source, const TaskSetup& setup);
  void add_solves(const Parameter& table, const std::string& source, bool may_deflate,
                  TaskSetup& setup) const;

  Quark quark_;
  const SourceTask& source_;
  ObjectName links_;
  std::string task_;
};

struct SolveOutputs {
  ObjectName field;
  ObjectName ward_sums;
};

/// Adds the task of one solve, on any QuarkSource and on the links as they are given. Messages say
/// `source_name`.
SolveOutputs add_solve(const std::string& task, const Quark& quark, const ObjectName& links,
                       const ObjectName& source, const std::string& source_name, TaskGraph& tasks);

}  // namespace modqcd
