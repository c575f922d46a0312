#include "kernels/contractions/meson.hpp"

#include "measurements/built_in.hpp"
#include "measurements/correlators/averaging.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/meson_gammas.hpp"
#include "measurements/correlators/quark_lines.hpp"
#include "measurements/distillation/distilled_meson.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// If the sink's operator is the source's own, the number of places at which the source puts it.
std::optional<SiteIndex> mirrored_points(const Parameter& table, bool has_wall_sink,
                                         const TaskSetup& setup) {
  const Parameter& names = table.at("source");
  if (names.is_list() && names.items()[0].text() != names.items()[1].text()) return std::nullopt;
  const Parameter& source =
      table_named_by(names.is_list() ? names.items()[0] : names, setup.job, "source");
  const auto setting = [](const Parameter& in, std::string_view key) {
    const Parameter* value = in.find(key);
    return value != nullptr ? value->canonical() : "";
  };
  if (setting(source, "smear") != setting(table, "sink_smear")) return std::nullopt;
  const std::string& type = source.at("type").text();
  const SiteIndex slice = volume(setup.lattice) / setup.lattice[time_direction];
  if (has_wall_sink) {
    const bool is_same_wall = type == "wall" && read_momentum(source) == Momentum{} &&
                              setting(source, "gauge_fix") == setting(table, "gauge_fix");
    return is_same_wall ? std::optional(slice) : std::nullopt;
  }
  if (type == "point") return 1;
  return type == "z2_wall" ? std::optional(slice) : std::nullopt;
}

/// Beside the conventions, these let a reader find the correlators that belong together.
std::map<std::string, Dataset::Attribute> meson_attributes(const Parameter& table,
                                                           bool has_wall_sink,
                                                           const TaskSetup& setup) {
  const auto both = [](const Parameter& names) {
    return names.is_list() ? names.items()[0].text() + "/" + names.items()[1].text()
                           : names.text() + "/" + names.text();
  };
  auto attributes = correlator_attributes();
  attributes["quarks"] = both(table.at("quarks"));
  attributes["sources"] = both(table.at("source"));
  attributes["sink"] = has_wall_sink                         ? "wall"
                       : table.find("sink_smear") != nullptr ? "smeared"
                                                             : "point";
  if (const auto points = mirrored_points(table, has_wall_sink, setup)) {
    attributes["source_points"] = *points;
  }
  return attributes;
}

class MesonTask : public Task {
 public:
  MesonTask(const Parameter& table, TaskSetup& setup)
      : quarks_(table, 2, setup),
        gammas_(table),
        momenta_(read_momenta(table)),
        attributes_(meson_attributes(table, quarks_.is_wall(), setup)) {}

  [[nodiscard]] TaskDeclaration declare() const override { return mobile(quarks_.declaration()); }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return quarks_.inputs(index);
  }

  void run(int index, TaskContext& context) const override {
    const Coordinate origin = quarks_.source().record_origin(index, context);
    const auto times = static_cast<std::size_t>(context.lattice().extents()[time_direction]);
    context.record(
        "correlator",
        {{gammas_.pairs.size(), momenta_.size(), times},
         quarks_.is_wall() ? at_walls(origin, times, context)
                           : meson_correlators(quarks_.field(0, context), quarks_.field(1, context),
                                               gammas_.pairs, {momenta_, origin}),
         attributes_});
    context.record_whole("gammas", gammas_.labels());
    context.record_whole("momenta", momentum_labels(momenta_));
  }

 private:
  /// The first quark's wall takes all the momentum.
  [[nodiscard]] std::vector<std::complex<double>> at_walls(const Coordinate& origin,
                                                           std::size_t times,
                                                           const TaskContext& context) const {
    std::vector<std::complex<double>> result(gammas_.pairs.size() * momenta_.size() * times);
    const PropagatorField second = quarks_.field(1, context);
    for (std::size_t p = 0; p < momenta_.size(); ++p) {
      const auto rows = meson_correlators(quarks_.field(0, context, momenta_[p], origin), second,
                                          gammas_.pairs, {.origin = origin});
      for (std::size_t i = 0; i < rows.size(); ++i) {
        result[(i / times * momenta_.size() + p) * times + i % times] = rows[i];
      }
    }
    return result;
  }

  SinkQuarks quarks_;
  MesonGammas gammas_;
  std::vector<Momentum> momenta_;
  std::map<std::string, Dataset::Attribute> attributes_;
};

std::unique_ptr<Task> make_meson(const Parameter& table, TaskSetup& setup) {
  if (DistillationSource::find(table.at("source"), setup) != nullptr) {
    return make_distilled_meson(table, setup);
  }
  return std::make_unique<MesonTask>(table, setup);
}

}  // namespace

TaskKind meson_kind() {
  return with_averaging({TaskKind::Section::measure, "meson",
                         SinkQuarks::keys_and({"gammas", "momenta"}), make_meson});
}

}  // namespace modqcd
