// A user's task that reads the 5D solution in a contraction group. It records Σ_x Tr ψ_s† ψ_s for
// each slice s of the fifth dimension, and then the same of the source.
#include <modqcd/task/task.hpp>

using namespace modqcd;

class ProfileTask : public Task {
 public:
  ProfileTask(const Parameter& table, TaskSetup& setup)
      : propagators_(table.at("quark"), table.at("source"), setup) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract, .steps = propagators_.source().count(), .is_measurement = true};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {propagators_.solution(index)};
  }

  void run(int /*index*/, TaskContext& context) const override {
    const auto& solution = context.input<Propagators::Solution>(0);
    const auto record = [&](const std::string& name, const PropagatorField& field) {
      const std::vector<double> norms = slice_norms(field);
      context.record(name, {{norms.size()}, norms});
    };
    for (std::size_t s = 0; s < solution.slices.size(); ++s) {
      record(std::to_string(s), solution.slices[s]);
    }
    record("source", solution.source);
  }

 private:
  Propagators propagators_;
};

int main(int argc, char** argv) {
  TaskRegistry tasks = built_in_tasks();
  tasks.add({TaskKind::Section::measure, "profile", {"source", "quark"}, make_task<ProfileTask>});
  return app::run_command_line(argc, argv, tasks);
}
