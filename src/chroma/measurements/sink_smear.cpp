#include <algorithm>

#include "chroma/measurements/kinds.hpp"
#include "chroma/measurements/smearing.hpp"
#include "fields/field_records.hpp"
#include "kernels/contractions/slice_sums.hpp"

namespace modqcd::chroma {
namespace {

/// Chroma's wall sink has the sum over a slice on each of the slice's sites.
PropagatorField spread_sums(const PropagatorField& propagator) {
  const SiteRecords sums = to_records(wall_sink(propagator, {}, {}));
  const Box box = propagator.lattice().local_box();
  const std::size_t size = sums.record_bytes();
  SiteRecords records(box, size);
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    const int t = box.origin[time_direction] + canonical_coordinate(site, box.extents).back();
    std::ranges::copy(sums.bytes().subspan(t * size, size), &records.bytes()[site * size]);
  }
  PropagatorField result(propagator.lattice());
  copy_from_records(result, records);
  return result;
}

class SinkSmear : public Measurement {
 public:
  explicit SinkSmear(const Setup& setup)
      : Measurement(setup, "sink_smear"),
        sink_(setup.parameters({"5"}).at("Sink")),
        shape_(sink_shape(sink_)),
        gauge_(reads_gauge(setup.id("gauge_id"))),
        propagator_(reads_propagator(setup.id("prop_id"))) {
    require_time(sink_.at("j_decay"));
    if (shape_ == Shape::wall) {
      sink_.at("version").require({"1"});
    } else {
      smearing_ = read_smearing(sink_, shape_ == Shape::shell, gauge_.object.field, deck());
      if (smearing_) links_ = reads<GaugeField>(smearing_->links());
    }
    const auto& known = propagator_.foreseen_record;
    makes(setup.id("smeared_prop_id"), comm::FieldKind::propagator,
          known ? std::optional(record(*known)) : std::nullopt,
          changes_field() ? std::nullopt : std::optional(deck().find(propagator_.id).field));
    works_with(3 * FermionField::site_components);
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const Header& header = propagator_.header(context);
    const Header new_header = header_from("sink_smear", record(header.record_xml));
    const PropagatorField& before = propagator_.field(context);
    PropagatorField after = before;
    if (smearing_) after = smearing_->applied_to(before, links_(context));
    if (shape_ == Shape::wall) after = spread_sums(before);

    write_input(report);
    gauge_.write_record(report, context);
    gauge_.write_observables(report, context);
    report.embed("Prop_file_info", header.file_xml);
    report.embed("Prop_record_info", header.record_xml);
    write_slice_norms(report, "Forward_prop_correlator", "forward_prop_corr", before);
    write_slice_norms(report, "SinkSmearedProp_correlator", "sink_smeared_prop_corr", after);
    deliver(context, new_header, changes_field() ? after : std::any());
  }

  [[nodiscard]] bool changes_field() const { return smearing_ || shape_ == Shape::wall; }

  [[nodiscard]] std::string record(const std::string& propagator_record) const {
    const Element before = open_record(propagator_record, Stage::propagator, propagator_.id);
    const Writer root("SinkSmear");
    root.add("version", 1);
    const Writer sink = root.open("PropSink");
    sink.add("version", 5);
    sink.copy(sink_);
    sink.add("j_decay", time_direction);
    root.copy(before.at("ForwardProp"));
    root.copy(before.at("PropSource"));
    if (const auto links = before.find("Config_info")) root.copy(*links);
    return root.text();
  }

  Element sink_;
  Shape shape_;
  GaugeInput gauge_;
  PropagatorInput propagator_;
  std::optional<Smearing> smearing_;
  Input<GaugeField> links_;
};

}  // namespace

std::unique_ptr<Task> sink_smear(const Setup& setup) {
  return std::make_unique<SinkSmear>(setup);
}

}  // namespace modqcd::chroma
