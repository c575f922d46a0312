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

  /// Takes the job's values that name the quark and the source. Each such pair is solved only once,
  /// however many measurements ask for it.
  Propagators(const Parameter& quark, const Parameter& source, TaskSetup& setup);
  /// Takes the source's name as text, as a measurement that adds its own source must. With
  /// `boundary_turns`, the boundary phases are exp(2π i turns), and propagators are not periodic.
  Propagators(const Parameter& quark, const std::string& source, TaskSetup& setup,
              const std::optional<std::array<double, dimensions>>& boundary_turns = {});

  [[nodiscard]] const Quark& quark() const { return quark_; }
  [[nodiscard]] const SourceTask& source() const { return source_; }

  /// Names the PropagatorField on the source's step `index`, for use in Task::inputs.
  [[nodiscard]] ObjectName field(int index) const;
  /// Names the WardSums of that solve. Only a task with the role `solve` can read them. Throws an
  /// InputError for a quark without a fifth dimension.
  [[nodiscard]] ObjectName ward_sums(int index) const;
  /// Names the Solution. It is as large as Ls + 1 propagators, so read it in the role `solve`.
  /// Throws an InputError if the job does not solve this quark. A Wilson quark has one slice.
  [[nodiscard]] ObjectName solution(int index) const;
  /// Names the GaugeField that the quark's operator uses, without the boundary phases.
  [[nodiscard]] const ObjectName& links() const { return links_; }

 private:
  /// Sets the name of the task that solves, and returns whether the job still lacks that task.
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

/// Adds a task that solves once, for any QuarkSource and on exactly these links. Messages call the
/// source `source_name`.
SolveOutputs add_solve(const std::string& task, const Quark& quark, const ObjectName& links,
                       const ObjectName& source, const std::string& source_name, TaskGraph& tasks);

}  // namespace modqcd
