#include "chroma/measurements/kinds.hpp"
#include "chroma/measurements/quarks/shaping.hpp"

namespace modqcd::chroma {
namespace {

class SinkSmear : public Measurement {
 public:
  explicit SinkSmear(const Setup& setup)
      : Measurement(setup, "sink_smear"),
        sink_(setup.parameters({"5"}).at("Sink")),
        gauge_(reads_gauge(setup.id("gauge_id"))),
        shaping_(Shaping::of_sink(sink_, gauge_.object.field, deck())),
        links_(reads<GaugeField>(shaping_.links())),
        propagator_(reads_propagator(setup.id("prop_id"))) {
    const auto known = propagator_.foreseen_record(Stage::propagator);
    makes(setup.id("smeared_prop_id"), comm::FieldKind::propagator,
          known ? std::optional(record(*known)) : std::nullopt,
          shaping_.changes_quark() ? std::nullopt : std::optional(propagator_.object.field));
    works_with(shaping_.working_components());
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const Header& header = propagator_.header(context);
    const Header new_header =
        header_from("sink_smear", record(propagator_.record(context, Stage::propagator)));
    const PropagatorField& before = propagator_.field(context);
    const PropagatorField after = shaping_.applied_to(before, links_(context));

    write_input(report);
    gauge_.write_record(report, context);
    gauge_.write_observables(report, context);
    report.embed("Prop_file_info", header.file_xml);
    report.embed("Prop_record_info", header.record_xml);
    write_slice_norms(report, "Forward_prop_correlator", "forward_prop_corr", before);
    write_slice_norms(report, "SinkSmearedProp_correlator", "sink_smeared_prop_corr", after);
    deliver(context, new_header, shaping_.changes_quark() ? after : std::any());
  }

  [[nodiscard]] std::string record(const Element& before) const {
    const Writer root("SinkSmear");
    root.add("version", 1);
    write_sink(root, "PropSink", sink_);
    copy_groups(root, before, {"ForwardProp", "PropSource", "Config_info"});
    return root.text();
  }

  Element sink_;
  GaugeInput gauge_;
  Shaping shaping_;
  Input<GaugeField> links_;
  PropagatorInput propagator_;
};

}  // namespace

std::unique_ptr<Task> sink_smear(const Setup& setup) {
  return std::make_unique<SinkSmear>(setup);
}

}  // namespace modqcd::chroma
