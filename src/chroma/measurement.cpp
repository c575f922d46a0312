#include "chroma/measurement.hpp"

#include <utility>

#include "chroma/measurements/kinds.hpp"
#include "io/text.hpp"
#include "kernels/contractions/momentum_projection.hpp"
#include "tasks/field_objects.hpp"

namespace modqcd::chroma {
namespace {

enum Outputs { header_output, field_output };

}  // namespace

Element Setup::parameters(const Names& versions) const {
  Element found = element.at("Param");
  found.at("version").require(versions);
  return found;
}

const Field& FieldInput::operator()(const TaskContext& context) const {
  if (kind == comm::FieldKind::gauge) return context.input<GaugeField>(place);
  if (kind == comm::FieldKind::fermion) return context.input<FermionField>(place);
  return context.input<PropagatorField>(place);
}

Element PropagatorInput::record(const TaskContext& context, Stage stage) const {
  return open_record(header(context).record_xml, {stage}, id);
}

std::optional<Element> PropagatorInput::foreseen_record(Stage stage) const {
  if (!object.foreseen_record) return std::nullopt;
  return open_record(*object.foreseen_record, {stage}, id);
}

void GaugeInput::write_record(const Writer& parent, const TaskContext& context) const {
  parent.embed("Config_info", header(context).record_xml);
}

void GaugeInput::write_observables(const Writer& parent, const TaskContext& context,
                                   const std::string& tag) const {
  parent.open(tag).copy_children(observables(context));
}

Measurement::Measurement(const Setup& setup, std::string tag)
    : element_(setup.element), task_(setup.task), deck_(setup.deck), tag_(std::move(tag)) {
  if (const auto file = element_.find("xml_file"); file && file->node().first_child()) {
    deck_.attempt([&] {
      own_file_ = deck_.output_file(*file);
      deck_.xml_files.insert(resolved(*own_file_));
    });
  }
}

void Measurement::run(int /*index*/, TaskContext& context) const {
  const Writer report(tag_);
  report.add("update_no", 0);
  measure(context, report);
  on_leader(context, [&] { deck_.output.add(report, own_file_); });
}

PropagatorInput Measurement::reads_propagator(const Element& id) {
  const NamedObject object = deck_.find(id, comm::FieldKind::propagator);
  return {id, reads<PropagatorField>(object.field), reads<Header>(object.header), object};
}

FieldInput Measurement::reads_field(const Element& id, comm::FieldKind kind) {
  const NamedObject object = deck_.find(id, kind);
  return {kind, reads<Field>(object.field).place, reads<Header>(object.header)};
}

GaugeInput Measurement::reads_gauge(const Element& id) {
  const NamedObject object = deck_.find(id, comm::FieldKind::gauge);
  return {object, reads<Header>(object.header),
          reads<Element>(add_observables(object.field, deck_.tasks))};
}

void Measurement::makes(const Element& id, comm::FieldKind kind,
                        std::optional<std::string> foreseen_record,
                        const std::optional<ObjectName>& field) {
  declaration_.outputs = {ObjectType{"header"}};
  if (!field) declaration_.outputs.push_back(field_type(kind));
  deck_.define(id, {kind,
                    field.value_or(ObjectName{task_, 0, field_output}),
                    {task_, 0, header_output},
                    std::move(foreseen_record)});
}

void Measurement::deliver(TaskContext& context, Header header, std::any field) {
  context.set_output(header_output, std::move(header));
  if (field.has_value()) context.set_output(field_output, std::move(field));
}

void Measurement::works_with(int components) {
  declaration_.working_bytes = field_bytes(components);
}

void Measurement::write_input(const Writer& report) const {
  const Writer input = report.open("Input");
  for (const Element& group : element_.children()) {
    if (!group.children().empty()) input.copy(group);
  }
}

void Measurement::write_opening(const Writer& report, const TaskContext& context,
                                const GaugeInput& gauge, int version) const {
  write_program_info(report, context.lattice());
  write_input(report);
  gauge.write_record(report, context);
  report.open("Output_version").add("out_version", version);
  gauge.write_observables(report, context);
}

ObjectType field_type(comm::FieldKind kind) {
  if (kind == comm::FieldKind::gauge) return gauge_object();
  return kind == comm::FieldKind::propagator ? propagator_object() : fermion_object();
}

void write_program_info(const Writer& parent, const Lattice& lattice) {
  const Writer info = parent.open("ProgramInfo");
  const Writer version = info.open("code_version");
  version.add("modqcd", MODQCD_VERSION);
  version.add("basePrecision", 64);
  info.add("run_date", io::time_stamp());
  const Writer geometry = info.open("Setgeom");
  geometry.add("latt_size", lattice.extents());
  geometry.add("logical_size", lattice.decomposition.grid);
  geometry.add("subgrid_size", lattice.local_box().extents);
  geometry.add("total_volume", std::to_string(volume(lattice.extents())));
  geometry.add("subgrid_volume", std::to_string(lattice.local_box().sites()));
}

void on_leader(const TaskContext& context, const std::function<void()>& work) {
  const comm::Communicator& ranks = context.lattice().communicator;
  ranks.agree([&] {
    if (ranks.is_leader()) work();
  });
}

void write_slice_norms(const Writer& parent, const std::string& group, const std::string& tag,
                       const PropagatorField& propagator) {
  parent.open(group).add(tag, slice_norms(propagator));
}

}  // namespace modqcd::chroma
