#include "measurements/built_in.hpp"
#include "measurements/sources/positions.hpp"
#include "measurements/sources/smearing.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

class PointSource : public SourceTask {
 public:
  PointSource(const Parameter& table, TaskSetup& setup)
      : positions_(Positions::of_points(table, setup)),
        smearing_(Smearing::read(table, "smear", setup)) {}

  [[nodiscard]] int count() const override { return positions_.count(); }

  [[nodiscard]] Coordinate origin(const Configuration& configuration, int index) const override {
    return positions_.at(configuration, index);
  }

  [[nodiscard]] std::optional<SiteIndex> points(const Coordinate& /*lattice*/) const override {
    if (smearing_) return std::nullopt;
    return 1;
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    if (smearing_) return {smearing_->links()};
    return {};
  }

  [[nodiscard]] std::string identity(int index) const override {
    return positions_.identity(index);
  }

  void run(int index, TaskContext& context) const override {
    const Coordinate position = origin(context.configuration(), index);
    ColumnFunction fill = [position](int column, const FermionField& source) {
      set_point_source(source, position, column);
    };
    if (smearing_) {
      fill = smearing_->after(fill, context.input<GaugeField>(0), position[time_direction]);
    }
    context.set_output(0, QuarkSource{fill});
  }

 private:
  Positions positions_;
  std::optional<Smearing> smearing_;
};

}  // namespace

TaskKind point_source_kind() {
  return {TaskKind::Section::source,
          "point",
          {"positions", "smear"},
          make_task<PointSource>,
          {"positions"}};
}

}  // namespace modqcd
