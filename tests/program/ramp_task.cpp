// A user's tasks with objects and results of any size. A solver group makes the numbers k + i, for
// k from 0, and an empty list. A contraction group records them, and their sum is added at the end.
#include <numeric>

#include <modqcd/task/task.hpp>

using namespace modqcd;
using Numbers = std::vector<std::complex<double>>;

class RampTask : public Task {
 public:
  explicit RampTask(std::size_t count) : count_(count) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::solve, .steps = 2, .outputs = {numbers_object("ramp", count_)}};
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }

  void run(int index, TaskContext& context) const override {
    Numbers numbers(index == 0 ? count_ : 0);
    for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = {static_cast<double>(k), 1};
    context.set_output(0, std::move(numbers));
  }

 private:
  std::size_t count_;
};

class RecordTask : public Task {
 public:
  RecordTask(const Parameter& table, TaskSetup& setup) {
    setup.tasks.add("ramps", std::make_unique<RampTask>(table.at("count").integer(1)));
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract, .is_measurement = true};
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {{"ramps", 0}, {"ramps", 1}};
  }

  void run(int /*index*/, TaskContext& context) const override {
    const auto& numbers = context.input<Numbers>(0);
    const auto lengths = static_cast<double>(numbers.size() + context.input<Numbers>(1).size());
    context.record("lengths", {{}, std::vector{context.lattice().communicator.sum(lengths)}});
    if (context.lattice().communicator.is_leader()) {
      context.record("numbers", {{numbers.size()}, numbers});
    }
  }

  void complete(const std::string& name, Datasets& file) const override {
    const auto& numbers = values_of<std::complex<double>>(file, name + "/numbers");
    file[name + "/sum"] = {{}, Numbers{std::reduce(numbers.begin(), numbers.end())}};
  }
};

int main(int argc, char** argv) {
  TaskRegistry tasks = built_in_tasks();
  tasks.add({TaskKind::Section::measure, "ramp", {"count"}, make_task<RecordTask>});
  return app::run_command_line(argc, argv, tasks);
}
