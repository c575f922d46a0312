#include "fields/columns.hpp"
#include "measurements/built_in.hpp"
#include "measurements/correlators/averaging.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/quarks/propagator.hpp"
#include "measurements/sources/dilution.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// Σ_x exp(-i p·(x - x0)) Tr[ Γ S(x) η(x)† ]. The source η does not travel: it is made again here.
class LoopTask : public Task {
 public:
  LoopTask(const Parameter& table, TaskSetup& setup)
      : propagators_(table.at("quark"), table.at("source"), setup),
        source_task_(source_task_name(table.at("source").text())),
        insertions_(table),
        dilution_(table_named_by(table.at("source"), setup.job, "source"), setup.lattice) {
    const Parameter* ama = table.find("ama");
    if (ama != nullptr && ama->at("exact").integer() % dilution_.parts() != 0) {
      ama->at("exact").refuse(
          "must be a multiple of the source's time_dilution and space_dilution, to cover whole "
          "hits");
    }
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .steps = propagators_.source().count(),
            .is_measurement = true,
            .working_bytes = field_bytes(2 * PropagatorField::site_components),
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {propagators_.field(index), {source_task_, index}};
  }

  void run(int index, TaskContext& context) const override {
    const PropagatorField source = between_gammas(
        gamma_5, from_columns(context.lattice(), context.input<QuarkSource>(1).fill), gamma_5);
    insertions_.record(context.input<PropagatorField>(0), source,
                       propagators_.source().record_origin(index, context), context);
    const auto [x, y, z, t] = dilution_.periods();
    context.record_whole("time_dilution", {{}, std::vector<std::int64_t>{t}});
    if (dilution_.parts() > t)
      context.record_whole("space_dilution", {{3}, std::vector<std::int64_t>{x, y, z}});
  }

 private:
  Propagators propagators_;
  std::string source_task_;
  Insertions insertions_;
  Dilution dilution_;
};

}  // namespace

TaskKind loop_kind() {
  return with_averaging({TaskKind::Section::measure,
                         "loop",
                         {"source", "quark", "insertions", "momenta"},
                         make_task<LoopTask>});
}

}  // namespace modqcd
