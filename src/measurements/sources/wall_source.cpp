#include "fields/columns.hpp"
#include "kernels/gauge/gauge_fixing.hpp"
#include "measurements/built_in.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/gauge/fixed_gauge.hpp"
#include "measurements/sources/positions.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// exp(i p·x) on one time slice of the fixed gauge, which is G(x)† exp(i p·x) in the links' own.
class WallSource : public SourceTask {
 public:
  WallSource(const Parameter& table, TaskSetup& setup)
      : times_(Positions::of_slices(table, setup)),
        momentum_(read_momentum(table)),
        rotation_(read_gauge_fix(table, setup)) {}

  [[nodiscard]] int count() const override { return times_.count(); }

  [[nodiscard]] Coordinate origin(const Configuration& configuration, int index) const override {
    return times_.at(configuration, index);
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    if (rotation_) return {*rotation_};
    return {};
  }

  [[nodiscard]] std::string identity(int index) const override { return times_.identity(index); }

  void run(int index, TaskContext& context) const override {
    const Coordinate corner = origin(context.configuration(), index);
    const Profile wall =
        wave_on_slice(context.lattice(), momentum_, corner, corner[time_direction]);
    std::optional<GaugeRotation> rotation;
    if (rotation_) rotation = context.input<GaugeRotation>(0);
    context.set_output(0, QuarkSource{source_in_fixed_gauge(wall, rotation)});
  }

 private:
  Positions times_;
  Momentum momentum_;
  std::optional<ObjectName> rotation_;
};

}  // namespace

TaskKind wall_source_kind() {
  return {TaskKind::Section::source,
          "wall",
          {"times", "momentum", "gauge_fix", "gauge_fix_tolerance"},
          make_task<WallSource>,
          {"times"}};
}

}  // namespace modqcd
