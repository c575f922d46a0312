// An earlier measurement, less what the low modes give on its sources, plus what they give on all.
#include <fmt/core.h>

#include <utility>

#include "fields/columns.hpp"
#include "measurements/all_to_all/contractions.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/derived.hpp"
#include "measurements/correlators/meson_gammas.hpp"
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
  /// Takes the low part of each quark's propagator, and then the source itself.
  using Contraction =
      std::function<Dataset(const std::vector<PropagatorField>& fields, const Coordinate& origin)>;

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
    std::vector<PropagatorField> fields;
    int first_input = 1;
    for (const AllToAll& quark : quarks_) {
      const FermionSet solution(context.lattice(), columns);
      quark.apply(1, source, solution, context, first_input);
      fields.push_back(solution.propagator_from(0));
      first_input += 2 * quark.block_count();
    }
    fields.push_back(source.propagator_from(0));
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
  const LocalMeson local(meson, table.at("measure"), setup);
  const std::vector<Momentum> momenta = read_momenta(meson);
  if (local.points > 1 && momenta != std::vector{Momentum{}}) {
    table.at("measure").refuse("names a meson from walls of noise, which must be at rest");
  }
  const std::vector<Parameter>& names = meson.at("quarks").items(2);
  std::vector<AllToAll> quarks{low_modes_of(names[0], table, setup)};
  if (names[1].text() != names[0].text()) quarks.push_back(low_modes_of(names[1], table, setup));

  const auto contraction = [pairs = MesonGammas(meson).pairs, momenta](
                               const std::vector<PropagatorField>& fields,
                               const Coordinate& origin) {
    const auto times = static_cast<std::size_t>(fields[0].lattice().extents()[time_direction]);
    return Dataset{
        {pairs.size(), momenta.size(), times},
        meson_correlators(fields[0], fields[fields.size() - 2], pairs, {momenta, origin}),
        correlator_attributes()};
  };
  return {
      std::make_unique<OwnSourcesTask>(quarks, local.source, contraction, setup),
      make_all_to_all_meson(quarks.front(), quarks.back(), Return::reflected, meson, setup.lattice),
      static_cast<double>(local.points)};
}

LowParts parts_of_loop(const Parameter& loop, const Parameter& table, TaskSetup& setup) {
  const Parameter& source = table_named_by(loop.at("source"), setup.job, "source");
  if (source.at("type").text() != "z2_volume") {
    table.at("measure").refuse(R"(names a loop whose source is not of the type "z2_volume")");
  }
  const AllToAll quark = low_modes_of(loop.at("quark"), table, setup);
  const auto contraction = [insertions = Insertions(loop)](
                               const std::vector<PropagatorField>& fields,
                               const Coordinate& origin) {
    return insertions.correlator(fields[0], between_gammas(gamma_5, fields[1], gamma_5), origin);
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
    Dataset estimate = file.at(base_ + "/correlator");
    // By these the report pairs correlators whose noise cancels, which this one's would not.
    estimate.attributes.erase("quarks");
    estimate.attributes.erase("sources");
    auto& rows = std::get<Numbers>(estimate.values);
    const auto& own = std::get<Numbers>(file.at(name + "/own_sources/correlator").values);
    const auto& all = std::get<Numbers>(file.at(name + "/all_sources/correlator").values);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] += share_ * all[i % all.size()] - own[i];
    file[name + "/correlator"] = std::move(estimate);
  }

 private:
  std::string base_;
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
