#include "measurements/correlators/quark_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/contractions/slice_sums.hpp"
#include "kernels/gauge/gauge_fixing.hpp"
#include "measurements/gauge/fixed_gauge.hpp"
#include "measurements/sources/smearing.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// A task of its own, so that measurements with the same sink share the work.
class SinkSmearingTask : public Task {
 public:
  SinkSmearingTask(Propagators propagators, Smearing smearing)
      : propagators_(std::move(propagators)), smearing_(std::move(smearing)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .steps = propagators_.source().count(),
            .outputs = {propagator_object()},
            .working_bytes = field_bytes(3 * FermionField::site_components),
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {propagators_.field(index), smearing_.links()};
  }

  void run(int /*index*/, TaskContext& context) const override {
    context.set_output(
        0, smearing_.applied_to(context.input<PropagatorField>(0), context.input<GaugeField>(1)));
  }

 private:
  Propagators propagators_;
  Smearing smearing_;
};

ObjectName first_smeared(const Propagators& propagators, const Smearing& smearing,
                         TaskSetup& setup) {
  const std::string name =
      fmt::format("smeared {}/{}", propagators.field(0).task, smearing.identity());
  if (!setup.tasks.find(name)) {
    setup.tasks.add(name, std::make_unique<SinkSmearingTask>(propagators, smearing),
                    smearing.identity());
  }
  return {name};
}

/// With the table's `sink_smear` for its quark of that number.
ObjectName first_at_sink(const Propagators& line, std::size_t quark, const Parameter& table,
                         TaskSetup& setup) {
  const std::vector<Smearing> smearings =
      Smearing::read_each(table, "sink_smear", table.at("quarks").items().size(), setup);
  return smearings.empty() ? line.field(0) : first_smeared(line, smearings[quark], setup);
}

/// Whether two sources always start on the same time slices. Random times that agree on eight
/// made-up configurations must come from the same random numbers. Times from files are compared on
/// the job's own configurations.
bool start_together(const SourceTask& a, const SourceTask& b, const Ensemble& ensemble) {
  const auto agree_on = [&](const Configuration& configuration) {
    for (int index = 0; index < a.count(); ++index) {
      if (a.origin(configuration, index)[time_direction] !=
          b.origin(configuration, index)[time_direction])
        return false;
    }
    return true;
  };
  const std::vector<Configuration> made_up{{"0"}, {"1"}, {"2"}, {"3"}, {"4"}, {"5"}, {"6"}, {"7"}};
  return a.count() == b.count() && std::ranges::all_of(made_up, agree_on) &&
         std::ranges::all_of(ensemble.configurations, agree_on);
}

}  // namespace

std::vector<Propagators> read_quark_lines(const Parameter& table, std::size_t count,
                                          TaskSetup& setup) {
  const Parameter& sources = table.at("source");
  std::vector<Propagators> lines;
  for (const Parameter& quark : table.at("quarks").items(count)) {
    lines.emplace_back(quark, sources.is_list() ? sources.items(count)[lines.size()] : sources,
                       setup);
    if (sources.is_list() &&
        !start_together(lines.front().source(), lines.back().source(), setup.ensemble)) {
      sources.refuse(
          "names sources whose times differ; to make them agree, give one source the other's name "
          "as its positions or times");
    }
  }
  const auto is_first = [&](const Propagators& line) {
    return &line.source() == &lines.front().source();
  };
  if (sources.is_list() && std::ranges::all_of(lines, is_first)) {
    sources.resolve_to(std::string_view(sources.items().front().text()));
  }
  return lines;
}

Names SinkQuarks::keys_and(const Names& more) {
  Names keys{"source", "quarks", "sink_smear", "sink", "gauge_fix", "gauge_fix_tolerance"};
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

SinkQuarks::SinkQuarks(const Parameter& table, std::size_t count, TaskSetup& setup)
    : lines_(read_quark_lines(table, count, setup)) {
  for (std::size_t line = 0; line < count; ++line) {
    first_fields_.push_back(first_at_sink(lines_[line], line, table, setup));
  }
  is_wall_ = table.at_or("sink", "point").choice({"point", "wall"}) == 1;
  if (is_wall_) rotation_ = read_gauge_fix(table, setup);
}

void SinkQuarks::add_line(const Propagators& line, std::size_t like, const Parameter& table,
                          TaskSetup& setup) {
  lines_.push_back(line);
  first_fields_.push_back(first_at_sink(line, like, table, setup));
}

TaskDeclaration SinkQuarks::declaration() const {
  return {.role = Role::contract,
          .steps = source().count(),
          .is_measurement = true,
          .working_bytes = field_bytes(rotation_ ? PropagatorField::site_components : 0)};
}

std::vector<ObjectName> SinkQuarks::inputs(int index) const {
  std::vector<ObjectName> names = first_fields_;
  for (ObjectName& name : names) name.index = index;
  if (rotation_) names.push_back(*rotation_);
  return names;
}

PropagatorField SinkQuarks::field(int quark, const TaskContext& context, const Momentum& momentum,
                                  const Coordinate& origin) const {
  const auto& propagator = context.input<PropagatorField>(quark);
  if (!is_wall_) return propagator;
  if (!rotation_) return wall_sink(propagator, momentum, origin);
  const auto& rotation = context.input<GaugeRotation>(static_cast<int>(lines_.size()));
  const auto rotated = [&](int column, const FermionField& field) {
    load_column(propagator, column, field);
    rotate(field, rotation);
  };
  return wall_sink(from_columns(context.lattice(), rotated), momentum, origin);
}

std::vector<PropagatorField> SinkQuarks::fields(const TaskContext& context) const {
  std::vector<PropagatorField> all;
  all.reserve(lines_.size());
  for (int quark = 0; quark < std::ssize(lines_); ++quark) all.push_back(field(quark, context));
  return all;
}

}  // namespace modqcd
