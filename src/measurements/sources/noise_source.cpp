// Both kinds give each site one number (±1 ± i)/√2, the same in all twelve columns.
#include <fmt/core.h>

#include "fields/noise/counted_random.hpp"
#include "measurements/built_in.hpp"
#include "measurements/sources/positions.hpp"
#include "measurements/sources/smearing.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

class Noise {
 public:
  explicit Noise(const Parameter& table) : name_(table.key()), seed_(table.at("seed").integer(0)) {}

  [[nodiscard]] std::string identity(int index) const {
    return fmt::format("noise {} of {}", index, name_);
  }

  /// On the slices whose time leaves the remainder `first` when divided by `period`.
  [[nodiscard]] ColumnFunction on_slices(int first, int period, int index,
                                         const TaskContext& context) const {
    const CountedRandom random(seed_, random_label("noise", name_, context.configuration()));
    const Coordinate extents = context.lattice().extents();
    const Profile profile(context.lattice(), [&](const Coordinate& x) {
      return x[time_direction] % period == first ? random.z2(index, canonical_index(x, extents))
                                                 : 0.0;
    });
    return [profile](int column, const FermionField& source) {
      set_diagonal_source(source, profile, column);
    };
  }

 private:
  std::string name_;
  int seed_;
};

class WallNoise : public SourceTask {
 public:
  WallNoise(const Parameter& table, TaskSetup& setup)
      : noise_(table),
        times_(Positions::of_slices(table, setup)),
        smearing_(Smearing::read(table, "smear", setup)) {}

  [[nodiscard]] int count() const override { return times_.count(); }

  [[nodiscard]] Coordinate origin(const Configuration& configuration, int index) const override {
    return times_.at(configuration, index);
  }

  [[nodiscard]] std::optional<SiteIndex> points(const Coordinate& lattice) const override {
    if (smearing_) return std::nullopt;
    return volume(lattice) / lattice[time_direction];
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    if (smearing_) return {smearing_->links()};
    return {};
  }

  [[nodiscard]] std::string identity(int index) const override {
    return noise_.identity(index) + " at " + times_.identity(index);
  }

  void run(int index, TaskContext& context) const override {
    const int time = origin(context.configuration(), index)[time_direction];
    ColumnFunction fill =
        noise_.on_slices(time, context.lattice().extents()[time_direction], index, context);
    if (smearing_) fill = smearing_->after(fill, context.input<GaugeField>(0), time);
    context.set_output(0, QuarkSource{fill});
  }

 private:
  Noise noise_;
  Positions times_;
  std::optional<Smearing> smearing_;
};

/// Each hit is cut into `dilution` steps, which take the time slices in turn.
class VolumeNoise : public SourceTask {
 public:
  VolumeNoise(const Parameter& table, const TaskSetup& setup) : noise_(table) {
    const Parameter& dilution = table.at_or("time_dilution", 1);
    dilution_ = dilution.integer(1, setup.lattice[time_direction]);
    if (setup.lattice[time_direction] % dilution_ != 0) {
      dilution.refuse(fmt::format("must divide the time extent {}", setup.lattice[time_direction]));
    }
    hits_ = table.at("hits").integer(1, most_source_steps / dilution_);
  }

  [[nodiscard]] int count() const override { return hits_ * dilution_; }

  [[nodiscard]] Coordinate origin(const Configuration& /*configuration*/,
                                  int /*index*/) const override {
    return {};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }

  [[nodiscard]] std::string identity(int index) const override { return noise_.identity(index); }

  void run(int index, TaskContext& context) const override {
    context.set_output(0,
                       QuarkSource{noise_.on_slices(index % dilution_, dilution_, index, context)});
  }

 private:
  Noise noise_;
  int dilution_ = 1;
  int hits_ = 1;
};

}  // namespace

TaskKind z2_wall_source_kind() {
  return {TaskKind::Section::source,
          "z2_wall",
          {"times", "seed", "smear"},
          make_task<WallNoise>,
          {"times"}};
}

TaskKind z2_volume_source_kind() {
  return {TaskKind::Section::source,
          "z2_volume",
          {"hits", "time_dilution", "seed"},
          make_task<VolumeNoise>,
          {"hits"}};
}

}  // namespace modqcd
