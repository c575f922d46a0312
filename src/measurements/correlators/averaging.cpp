#include "measurements/correlators/averaging.hpp"

#include <type_traits>
#include <utility>

namespace modqcd {
namespace {

class FirstSteps : public Task {
 public:
  FirstSteps(std::unique_ptr<Task> task, int steps) : task_(std::move(task)), steps_(steps) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration = task_->declare();
    declaration.steps = steps_;
    return declaration;
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return task_->inputs(index);
  }
  [[nodiscard]] std::string identity(int index) const override { return task_->identity(index); }
  void run(int index, TaskContext& context) const override { task_->run(index, context); }
  void renumber(int index, StepResults& results) const override { task_->renumber(index, results); }

 private:
  std::unique_ptr<Task> task_;
  int steps_;
};

/// Leaves labels, which are integers or text, as they are.
Dataset corrected(Dataset sloppy, const Dataset& exact) {
  const auto correct = [&]<class T>(std::vector<T>& rows) {
    if constexpr (std::is_same_v<T, double> || std::is_same_v<T, std::complex<double>>) {
      const auto& exact_rows = std::get<std::vector<T>>(exact.values);
      const std::size_t count = exact.shape.front();
      std::vector<T> bias(exact_rows.size() / count);
      for (std::size_t i = 0; i < exact_rows.size(); ++i) {
        bias[i % bias.size()] += (exact_rows[i] - rows[i]) / static_cast<double>(count);
      }
      for (std::size_t i = 0; i < rows.size(); ++i) rows[i] += bias[i % bias.size()];
    }
  };
  std::visit(correct, sloppy.values);
  return sloppy;
}

/// Has no steps: it forms the estimate when both parts are complete.
class CorrectedEstimate : public Task {
 public:
  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract, .steps = 0, .is_measurement = true};
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }
  void run(int /*index*/, TaskContext& /*context*/) const override {}

  void complete(const std::string& name, Datasets& file) const override {
    const std::string sloppy = name + "/sloppy/";
    Datasets estimates;
    for (const auto& [path, dataset] : file) {
      if (!path.starts_with(sloppy)) continue;
      const std::string leaf = path.substr(sloppy.size());
      estimates[name + "/" + leaf] = corrected(dataset, file.at(name + "/exact/" + leaf));
    }
    for (auto& [path, dataset] : estimates) file[path] = std::move(dataset);
  }
};

}  // namespace

TaskKind with_averaging(TaskKind kind) {
  kind.keys.emplace_back("ama");
  kind.growing_keys.emplace_back("ama");
  kind.make = [make = kind.make](const Parameter& table,
                                 TaskSetup& setup) -> std::unique_ptr<Task> {
    const Parameter* ama = table.find("ama");
    if (ama == nullptr) return make(table, setup);
    ama->allow_only({"tolerance", "exact"});

    std::vector<std::string> repeated_notes;
    TaskSetup loose{setup.job,      setup.lattice,   setup.tasks,  repeated_notes,
                    setup.ensemble, setup.directory, setup.outside};
    loose.sloppy_tolerance = ama->at("tolerance").positive_real();
    if (*loose.sloppy_tolerance >= 1) ama->at("tolerance").refuse("must be less than 1");

    std::unique_ptr<Task> exact = make(table, setup);
    const std::string parameters = table.canonical({"ama"});
    const int steps = ama->at("exact").integer(1, exact->declare().steps);
    setup.tasks.add(table.key() + "/exact", std::make_unique<FirstSteps>(std::move(exact), steps),
                    parameters);
    setup.tasks.add(table.key() + "/sloppy", make(table, loose), parameters);
    return std::make_unique<CorrectedEstimate>();
  };
  return kind;
}

}  // namespace modqcd
