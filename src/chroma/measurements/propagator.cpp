#include "measurements/quarks/propagator.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "chroma/measurements/fermion_action.hpp"
#include "chroma/measurements/kinds.hpp"
#include "fields/columns.hpp"
#include "kernels/contractions/meson.hpp"
#include "schedule/plan.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd::chroma {
namespace {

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
    open_record(context.input<Header>(1).record_xml, Stage::source, id_);
    context.set_output(0, QuarkSource{columns_of(context.input<PropagatorField>(0))});
  }

 private:
  Element id_;
  NamedObject source_;
};

template <class T>
const std::vector<T>& column_of(const StepResults& solves, const std::string& name) {
  return std::get<std::vector<T>>(solves.rows.at("solves/" + name).values);
}

/// Reports on a solve, and gives the propagator its header.
class Propagator : public Measurement {
 public:
  explicit Propagator(const Setup& setup)
      : Measurement(setup, "propagator"),
        parameters_(setup.parameters({"9", "10"})),
        gauge_(reads_gauge(setup.id("gauge_id"))),
        source_(reads_propagator(setup.id("source_id"))) {
    parameters_.at("quarkSpinType").require({"FULL"});
    const ObjectName links = links_of_action(parameters_, gauge_.object.field, deck());
    const Quark quark = read_quark(parameters_, setup.id("prop_id").text(), deck());

    const ObjectName columns{"columns/" + setup.task};
    deck().tasks.add(columns.task,
                     std::make_unique<ColumnsTask>(source_.id, deck().find(source_.id)));
    const SolveOutputs solve =
        add_solve("solve/" + setup.task, quark, links, columns, source_.id.text(), deck().tasks);
    deck().solves = true;
    field_ = reads<PropagatorField>(solve.field);
    solves_ = reads<StepResults>(results_of(solve.field.task));

    const Element observe = parameters_.at("obsvP");
    if (observe.boolean() && !quark.action.is_wilson) {
      ward_ = reads<WardSums>(solve.ward_sums);
      deck().warn(observe, "asks for <bulk_norm2>, which is not computed and is left out");
      if (!quark.action.has_constant_coefficients()) {
        deck().warn(observe,
                    "asks for <DWF_ConservedAxial>, which needs constant b5 and c5 and is "
                    "left out");
      }
    }
    const auto& known = source_.foreseen_record;
    makes(setup.id("prop_id"), comm::FieldKind::propagator,
          known ? std::optional(record(*known)) : std::nullopt, solve.field);
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const Header& source = source_.header(context);
    write_program_info(report, context.lattice());
    write_input(report);
    gauge_.write_record(report, context);
    report.open("Output_version").add("out_version", 1);
    gauge_.write_observables(report, context);
    report.embed("Source_file_info", source.file_xml);
    report.embed("Source_record_info", source.record_xml);
    write_slice_norms(report, "Source_correlator", "source_corr", source_.field(context));

    const auto& iterations = column_of<std::int64_t>(solves_(context), "iterations");
    const auto& residuals = column_of<double>(solves_(context), "true_residual");
    const Writer solves = report.open(ward_ ? "DWF_QuarkProp4" : "QuarkProp4");
    for (int colour = 0; colour < 3; ++colour) {
      for (int spin = 0; spin < 4; ++spin) {
        const Writer column = solves.open("Qprop");
        column.add("color_source", colour);
        column.add("spin_source", spin);
        column.add("n_count", static_cast<int>(iterations[3 * spin + colour]));
        column.add("resid", residuals[3 * spin + colour]);
      }
    }
    if (ward_) write_ward_sums(solves, context);
    report.open("Relaxation_Iterations")
        .add("ncg_had", static_cast<int>(std::reduce(iterations.begin(), iterations.end())));
    write_slice_norms(report, "Prop_correlator", "prop_corr", field_(context));
    deliver(context, header_from("propagator", record(source.record_xml)));
  }

  void write_ward_sums(const Writer& parent, const TaskContext& context) const {
    const Element root = open_record(source_.header(context).record_xml, Stage::source, source_.id);
    const Coordinate origin = source_origin(root.at("PropSource").at("Source"), deck().lattice);
    const auto write = [&](const char* tag, std::vector<double> slices) {
      if (slices.empty()) return;
      std::rotate(slices.begin(), slices.begin() + origin[time_direction], slices.end());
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

  [[nodiscard]] std::string record(const std::string& source_record) const {
    const Element source = open_record(source_record, Stage::source, source_.id);
    const Writer root("Propagator");
    root.add("version", 1);
    const Writer forward = root.open("ForwardProp");
    forward.add("version", 9);
    for (const char* tag : {"quarkSpinType", "obsvP", "FermionAction", "InvertParam"}) {
      forward.copy(parameters_.at(tag));
    }
    root.copy(source.at("PropSource"));
    if (const auto links = source.find("Config_info")) root.copy(*links);
    return root.text();
  }

  Element parameters_;
  GaugeInput gauge_;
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
