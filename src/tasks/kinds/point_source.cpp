#include "kernels/columns.hpp"
#include "tasks/kinds/built_in.hpp"
#include "tasks/kinds/source.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

class PointSource : public SourceTask {
 public:
  PointSource(const Parameter& table, const TaskSetup& setup) {
    for (const Parameter& position : table.at("positions").items()) {
      positions_.push_back(position.coordinate());
      if (!Box{{}, setup.lattice}.contains(positions_.back())) {
        position.refuse("is " + position.canonical() + ", outside the " + to_string(setup.lattice) +
                        " lattice; coordinates count from 0, in the order x, y, z, t");
      }
    }
  }

  [[nodiscard]] int count() const override { return static_cast<int>(positions_.size()); }

  [[nodiscard]] Coordinate origin(const Configuration& /*configuration*/,
                                  int index) const override {
    return positions_[index];
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }

  [[nodiscard]] std::string identity(int index) const override {
    return to_string(positions_[index]);
  }

  void run(int index, TaskContext& context) const override {
    const auto fill = [position = positions_[index]](int column, const FermionField& source) {
      set_point_source(source, position, column);
    };
    context.set_output(0, QuarkSource{fill});
  }

 private:
  std::vector<Coordinate> positions_;
};

}  // namespace

TaskKind point_source_kind() {
  return {TaskKind::Section::source, "point", {"positions"}, make_task<PointSource>, {"positions"}};
}

}  // namespace modqcd
