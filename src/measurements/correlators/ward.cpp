#include <algorithm>

#include "measurements/built_in.hpp"
#include "measurements/correlators/averaging.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/quarks/propagator.hpp"
#include "solvers/propagator_solver.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// The sums need the 5D solution, so the solver forms them, and this task runs beside it.
class WardTask : public Task {
 public:
  WardTask(const Parameter& table, TaskSetup& setup)
      : propagators_(table.at("quark"), table.at("source"), setup),
        attributes_(one_quark_attributes(table)) {
    attributes_["mass"] = propagators_.quark().action.mass;
    if (const auto points = propagators_.source().points(setup.lattice)) {
      attributes_["source_points"] = *points;
    }
    if (!propagators_.quark().is_solved_here) {
      table.at("quark").refuse(
          "names a quark that this job does not solve, but the Ward sums need the 5D solution");
    }
    if (propagators_.quark().action.is_wilson) {
      table.at("quark").refuse(
          "names a Wilson or clover quark, but the Ward sums need a fifth dimension");
    }
    if (!propagators_.quark().action.has_constant_coefficients()) {
      setup.notes.push_back(
          table.describe("leaves out pa0, which exists only for constant b and c"));
    }
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::solve, .steps = propagators_.source().count(), .is_measurement = true};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {propagators_.ward_sums(index)};
  }

  void run(int index, TaskContext& context) const override {
    const int source_time = propagators_.source().record_origin(index, context)[time_direction];
    const auto record = [&](const std::string& name, std::vector<double> slices) {
      std::rotate(slices.begin(), slices.begin() + source_time, slices.end());
      context.record(name, {{slices.size()}, slices, attributes_});
    };
    const auto& sums = context.input<WardSums>(0);
    record("pp", sums.pp);
    record("pj5q", sums.pj5q);
    if (!sums.pa0.empty()) record("pa0", sums.pa0);
  }

 private:
  Propagators propagators_;
  std::map<std::string, Dataset::Attribute> attributes_;
};

}  // namespace

TaskKind ward_kind() {
  return with_averaging(
      {TaskKind::Section::measure, "ward", {"source", "quark"}, make_task<WardTask>});
}

}  // namespace modqcd
