#include <algorithm>
#include <utility>

#include "chroma/measurements/kinds.hpp"
#include "chroma/measurements/quarks/solve.hpp"
#include "fields/columns.hpp"
#include "kernels/contractions/meson.hpp"
#include "schedule/plan.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd::chroma {
namespace {

Element open_source(const std::string& record_xml, const Element& id) {
  return open_record(record_xml, {Stage::source, Stage::sequential_source}, id);
}

/// From which the Ward sums count their times.
int first_slice(const Element& record, const Coordinate& lattice) {
  if (const auto sequential = record.find("SeqSource")) {
    return sequential->at("SeqSource").at("t_sink").integer(0, lattice[time_direction] - 1);
  }
  return recorded_origin(record, lattice)[time_direction];
}

/// Hands a named object to the solver column by column, if its record is that of a source.
class ColumnsTask : public Task {
 public:
  ColumnsTask(Element id, NamedObject source) : id_(std::move(id)), source_(std::move(source)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.outputs = {ObjectType{"source"}}};
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {source_.field, source_.header};
  }

  void run(int /*index*/, TaskContext& context) const override {
    open_source(context.input<Header>(1).record_xml, id_);
    context.set_output(0, QuarkSource{columns_of(context.input<PropagatorField>(0))});
  }

 private:
  Element id_;
  NamedObject source_;
};

/// Reports on a solve, and gives the propagator its header.
class Propagator : public Measurement {
 public:
  explicit Propagator(const Setup& setup)
      : Measurement(setup, "propagator"),
        gauge_(reads_gauge(setup.id("gauge_id"))),
        solve_(setup.element.at("Param"), gauge_.object.field, deck()),
        source_(reads_propagator(setup.id("source_id"))) {
    const ObjectName columns{"columns/" + setup.task};
    deck().tasks.add(columns.task, std::make_unique<ColumnsTask>(source_.id, source_.object));
    const SolveOutputs solved = solve_.add(setup.id("prop_id"), columns, source_.id.text(), deck());
    field_ = reads<PropagatorField>(solved.field);
    solves_ = reads<StepResults>(results_of(solved.field.task));

    std::optional<Element> known;
    if (const auto& text = source_.object.foreseen_record) known = open_source(*text, source_.id);
    if (solve_.wants_ward_sums()) {
      ward_ = reads<WardSums>(solved.ward_sums);
      if (known) first_slice(*known, deck().lattice);
      const Element observe = setup.element.at("Param").at("obsvP");
      deck().warn(observe, "asks for <bulk_norm2>, which is not computed and is left out");
      if (!solve_.action().has_constant_coefficients()) {
        deck().warn(observe,
                    "asks for <DWF_ConservedAxial>, which needs constant b5 and c5 and is "
                    "left out");
      }
    }
    makes(setup.id("prop_id"), comm::FieldKind::propagator,
          known ? std::optional(solve_.record(*known)) : std::nullopt, solved.field);
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const Header& source = source_.header(context);
    const Element record = open_source(source.record_xml, source_.id);
    write_opening(report, context, gauge_, 1);
    report.embed("Source_file_info", source.file_xml);
    report.embed("Source_record_info", source.record_xml);
    write_slice_norms(report, "Source_correlator", "source_corr", source_.field(context));
    const Writer columns =
        write_columns(report, ward_ ? "DWF_QuarkProp4" : "QuarkProp4", solves_(context));
    if (ward_) write_ward_sums(columns, first_slice(record, deck().lattice), context);
    write_slice_norms(report, "Prop_correlator", "prop_corr", field_(context));
    deliver(context, header_from("propagator", solve_.record(record)));
  }

  void write_ward_sums(const Writer& parent, int start, const TaskContext& context) const {
    const auto write = [&](const char* tag, std::vector<double> slices) {
      if (slices.empty()) return;
      std::rotate(slices.begin(), slices.begin() + start, slices.end());
      parent.open(tag).add("mesprop", slices);
    };

    // -Re Tr S† γt S
    const GammaPair pair{gamma_t * gamma_5, gamma_5};
    std::vector<double> local;
    for (const auto& sum : meson_correlators(field_(context), field_(context), {&pair, 1}, {})) {
      local.push_back(sum.real());
    }
    const WardSums& sums = (*ward_)(context);
    parent.open("time_direction").add("t_dir", time_direction);
    write("DWF_ConservedAxial", sums.pa0);
    write("DWF_LocalAxial", local);
    write("DWF_MidPoint_Pseudo", sums.pj5q);
    write("DWF_Psuedo_Pseudo", sums.pp);  // as Chroma spells it
  }

  GaugeInput gauge_;
  Solve solve_;
  PropagatorInput source_;
  Input<PropagatorField> field_;
  Input<StepResults> solves_;
  std::optional<Input<WardSums>> ward_;
};

}  // namespace

std::unique_ptr<Task> propagator(const Setup& setup) {
  return std::make_unique<Propagator>(setup);
}

}  // namespace modqcd::chroma
