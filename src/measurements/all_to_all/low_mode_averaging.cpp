// An earlier measurement, less what the low modes give on its sources, plus what they give on all.
#include <fmt/format.h>

#include <utility>

#include "fields/columns.hpp"
#include "measurements/all_to_all/contractions.hpp"
#include "measurements/correlators/baryon_species.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/derived.hpp"
#include "measurements/correlators/meson_gammas.hpp"
#include "measurements/correlators/missing_signs.hpp"
#include "measurements/kinds.hpp"
#include "measurements/quarks/quark.hpp"
#include "measurements/sources/source.hpp"
#include "tasks/field_objects.hpp"

namespace modqcd {
namespace {

using Numbers = std::vector<std::complex<double>>;

/// The measurement on each of its sources, with the low modes' part of the propagators. It solves
/// nothing.
class OwnSourcesTask : public Task {
 public:
  struct Fields {
    std::vector<PropagatorField> quarks;  ///< the low part of each one's propagator
    PropagatorField source;
  };
  using Contraction = std::function<Dataset(const Fields& fields, const Coordinate& origin)>;

  OwnSourcesTask(std::vector<AllToAll> quarks, const Parameter& source, Contraction contraction,
                 const TaskSetup& setup)
      : quarks_(std::move(quarks)),
        source_(find_source(source, setup)),
        source_task_(source_task_name(source.text())),
        contraction_(std::move(contraction)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .steps = source_.count(),
            .is_measurement = true,
            .working_bytes = field_bytes(5 * PropagatorField::site_components),
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    std::vector<ObjectName> names{{source_task_, index}};
    for (const AllToAll& quark : quarks_) quark.add_inputs(names);
    return names;
  }

  void run(int index, TaskContext& context) const override {
    constexpr int columns = FermionField::site_components;
    const FermionSet source(context.lattice(), columns);
    const FermionField field(context.lattice());
    for (int column = 0; column < columns; ++column) {
      context.input<QuarkSource>(0).fill(column, field);
      source.store(column, field);
    }
    Fields fields{{}, source.propagator_from(0)};
    int first_input = 1;
    for (const AllToAll& quark : quarks_) {
      const FermionSet solution(context.lattice(), columns);
      quark.apply(1, source, solution, context, first_input);
      fields.quarks.push_back(solution.propagator_from(0));
      first_input += 2 * quark.block_count();
    }
    context.record("correlator", contraction_(fields, source_.record_origin(index, context)));
  }

 private:
  std::vector<AllToAll> quarks_;
  const SourceTask& source_;
  std::string source_task_;
  Contraction contraction_;
};

/// The two measurements of the low modes.
struct LowParts {
  std::unique_ptr<Task> own_sources;
  std::unique_ptr<Task> all_sources;
  double share = 1;  ///< of `all_sources` in the mean of one row
};

AllToAll low_modes_of(const Parameter& quark, const Parameter& table, TaskSetup& setup) {
  if (table_named_by(quark, setup.job, "quark").find("low_modes") == nullptr) {
    table.at("measure").refuse(
        fmt::format("names a measurement of quark.{}, which has no low_modes", quark.text()));
  }
  return {quark, nullptr, table, setup};
}

LowParts parts_of_meson(const Parameter& meson, const Parameter& table, TaskSetup& setup) {
  const PointToPointMeson shape(meson, table.at("measure"), setup);
  const std::vector<Momentum> momenta = read_momenta(meson);
  if (shape.points > 1 && momenta != std::vector{Momentum{}}) {
    table.at("measure").refuse(
        "names a meson on a \"z2_wall\" source, which must be at rest for low-mode averaging");
  }
  const SmearingPair at_sink = read_smearing_pair(meson, "sink_smear", setup);
  const std::optional<Smearing> at_source =
      Smearing::read(table_named_by(shape.source, setup.job, "source"), "smear", setup);
  // The meson's own sources are smeared already.
  std::vector<AllToAll> from_own;
  std::vector<AllToAll> from_all;
  for (std::size_t i = 0; i < at_sink.size(); ++i) {
    const AllToAll quark = low_modes_of(meson.at("quarks").items(2)[i], table, setup);
    from_own.push_back(quark.smeared(at_sink[i], {}, setup.tasks));
    from_all.push_back(quark.smeared(at_sink[i], at_source, setup.tasks));
  }
  const auto vectors_of = [&](int i) { return from_own[i].blocks().front().v.task; };
  if (vectors_of(0) == vectors_of(1)) from_own.pop_back();

  const auto times = static_cast<std::size_t>(setup.lattice[time_direction]);
  const auto contraction = [pairs = MesonGammas(meson).pairs, momenta, times,
                            sign = meson_boundary_sign(meson, setup.job)](
                               const OwnSourcesTask::Fields& fields, const Coordinate& origin) {
    Numbers rows =
        meson_correlators(fields.quarks.front(), fields.quarks.back(), pairs, {momenta, origin});
    apply_boundary_sign(rows, sign, origin[time_direction], static_cast<int>(times));
    return Dataset{{pairs.size(), momenta.size(), times}, rows, correlator_attributes(sign)};
  };
  return {std::make_unique<OwnSourcesTask>(from_own, shape.source, contraction, setup),
          make_all_to_all_meson(from_all[0], from_all[1], Return::reflected, meson, setup),
          static_cast<double>(shape.points)};
}

LowParts parts_of_loop(const Parameter& loop, const Parameter& table, TaskSetup& setup) {
  const Parameter& source = table_named_by(loop.at("source"), setup.job, "source");
  if (source.at("type").text() != "z2_volume") {
    table.at("measure").refuse(R"(names a loop whose source is not of the type "z2_volume")");
  }
  const AllToAll quark = low_modes_of(loop.at("quark"), table, setup);
  const auto contraction = [insertions = Insertions(loop)](const OwnSourcesTask::Fields& fields,
                                                           const Coordinate& origin) {
    return insertions.correlator(fields.quarks[0], between_gammas(gamma_5, fields.source, gamma_5),
                                 origin);
  };
  return {
      std::make_unique<OwnSourcesTask>(std::vector{quark}, loop.at("source"), contraction, setup),
      make_all_to_all_loop(quark, loop), 1.0 / Dilution(source, setup.lattice).parts()};
}

class AveragedEstimate : public DerivedTask {
 public:
  AveragedEstimate(const Parameter& table, TaskSetup& setup) {
    const Parameter& base = earlier_measurement(table.at("measure"), {"meson", "loop"}, setup);
    base_ = base.key();
    signs_ = MissingSigns::of(base, setup.job);
    LowParts parts = base.at("type").text() == "loop" ? parts_of_loop(base, table, setup)
                                                      : parts_of_meson(base, table, setup);
    share_ = parts.share;
    const std::string parameters = table.canonical() + base.canonical({"ama"});
    setup.tasks.add(table.key() + "/all_sources", std::move(parts.all_sources), parameters);
    setup.tasks.add(table.key() + "/own_sources", std::move(parts.own_sources), parameters);
  }

  void complete(const std::string& name, Datasets& file) const override {
    for (const char* label : {"/positions", "/gammas", "/insertions", "/momenta", "/time_dilution",
                              "/space_dilution"}) {
      if (file.contains(base_ + label)) file[name + label] = file.at(base_ + label);
    }
    Dataset& estimate = file[name + "/correlator"] = file.at(base_ + "/correlator");
    // The report pairs correlators by these attributes, expecting their noise to cancel. This
    // one's would not.
    estimate.attributes.erase("quarks");
    estimate.attributes.erase("sources");
    // Both low parts have the sign of the time boundary, so the measurement needs it too.
    signs_.apply(name, file);
    estimate.attributes["boundary_sign"] = std::int64_t{signs_.of_time};
    auto& rows = std::get<Numbers>(estimate.values);
    const auto& own = std::get<Numbers>(file.at(name + "/own_sources/correlator").values);
    const auto& all = std::get<Numbers>(file.at(name + "/all_sources/correlator").values);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] += share_ * all[i % all.size()] - own[i];
  }

 private:
  std::string base_;
  MissingSigns signs_;
  double share_;
};

}  // namespace

TaskKind built_in::low_mode_averaging_kind() {
  return {TaskKind::Section::measure,
          "low_mode_averaging",
          {"measure", "block"},
          make_task<AveragedEstimate>};
}

}  // namespace modqcd
