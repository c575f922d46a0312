#include <fmt/core.h>

#include "chroma/measurements/hadrons.hpp"
#include "chroma/measurements/kinds.hpp"
#include "kernels/contractions/meson.hpp"

namespace modqcd::chroma {
namespace {

constexpr int longest_momentum_square = 200;

/// As the tags of the output have it.
std::string name_of(Shape shape) {
  if (is_wall(shape)) return "Wall";
  return shape == Shape::point ? "Point" : "Shell";
}

/// What the record of a propagator with a sink says.
struct QuarkLine {
  QuarkLine(const std::string& record_xml, const Element& id, const Coordinate& lattice)
      : record(open_record(record_xml, Stage::smeared_sink, id)),
        source(record.at("PropSource").at("Source")),
        sink(record.at("PropSink").at("Sink")),
        origin(source_origin(source, lattice)),
        source_kind(name_of(source_shape(source))),
        sink_kind(name_of(sink_shape(sink))) {
    const Element action = record.at("ForwardProp").at("FermionAction");
    mass = quark_mass(action);
    if (const auto boundary = find_boundary(action)) boundary_sign = boundary->coordinate().back();
  }

  void write_types(const Writer& parent, int number) const {
    const auto displacement = [](const Element& end) {
      const auto group = end.find("Displacement");
      return group ? group->at("DisplacementType").text() : "NONE";
    };
    parent.add(fmt::format("source_type_{}", number), source.at("SourceType").text());
    parent.add(fmt::format("source_disp_type_{}", number), displacement(source));
    parent.add(fmt::format("sink_type_{}", number), sink.at("SinkType").text());
    parent.add(fmt::format("sink_disp_type_{}", number), displacement(sink));
  }

  Element record;
  Element source;
  Element sink;
  Coordinate origin;
  std::string source_kind;
  std::string sink_kind;
  double mass = 0;
  int boundary_sign = 0;
};

void write_mesons(const Writer& list, const QuarkPair& quarks, const Momenta& momenta) {
  std::vector<GammaPair> pairs;
  for (int n = 0; n < numbered_gammas; ++n) pairs.push_back({numbered_gamma(n), numbered_gamma(n)});
  const auto all =
      meson_correlators(quarks.first, quarks.second, pairs, momenta.projection(quarks.origin));
  const std::size_t size = all.size() / numbered_gammas;
  for (int n = 0; n < numbered_gammas; ++n) {
    const Writer item = list.open("elem");
    item.add("gamma_value", n);
    momenta.write(item, "mesprop", std::span(all).subspan(n * size, size));
  }
}

class HadronSpectrum : public Measurement {
 public:
  explicit HadronSpectrum(const Setup& setup)
      : Measurement(setup, "hadspec"),
        parameters_(setup.parameters({"1"})),
        wants_mesons_(parameters_.at("MesonP").boolean()),
        wants_currents_(parameters_.at("CurrentP").boolean()),
        wants_baryons_(parameters_.at("BaryonP").boolean()),
        adds_time_reversed_(parameters_.at("time_rev").boolean()),
        momenta_(parameters_.at("mom2_max").integer(0, longest_momentum_square),
                 parameters_.at("avg_equiv_mom").boolean()),
        gauge_(reads_gauge(setup.id("gauge_id"))),
        links_(reads<GaugeField>(gauge_.object.field)) {
    for (const Element& item : setup.id("sink_pairs").items()) {
      pairs_.push_back(
          {reads_propagator(item.at("first_id")), reads_propagator(item.at("second_id"))});
      check_foreseen(pairs_.back());
    }
    if (wants_currents_ || adds_time_reversed_) works_with(2 * PropagatorField::site_components);
  }

 private:
  using Pair = std::array<PropagatorInput, 2>;

  void measure(TaskContext& context, const Writer& report) const override {
    write_program_info(report, context.lattice());
    write_input(report);
    gauge_.write_record(report, context);
    report.open("Output_version").add("out_version", 15);
    gauge_.write_observables(report, context);
    const Writer list = report.open("Wilson_hadron_measurements");
    for (const Pair& pair : pairs_) measure_pair(pair, context, list.open("elem"));
  }

  void measure_pair(const Pair& pair, const TaskContext& context, const Writer& item) const {
    const QuarkLine first(pair[0].header(context).record_xml, pair[0].id, deck().lattice);
    const QuarkLine second(pair[1].header(context).record_xml, pair[1].id, deck().lattice);
    check_match(pair, first, second);
    const QuarkPair quarks{pair[0].field(context), pair[1].field(context), first.origin,
                           first.boundary_sign};

    item.add("Mass_1", first.mass);
    item.add("Mass_2", second.mass);
    item.add("t0", first.origin[time_direction]);
    const Writer headers = item.open("Forward_prop_headers");
    headers.open("First_forward_prop").copy_children(first.record);
    headers.open("Second_forward_prop").copy_children(second.record);
    const Writer norms = item.open("Forward_prop_correlator");
    norms.add("forward_prop_corr_1", slice_norms(quarks.first));
    norms.add("forward_prop_corr_2", slice_norms(quarks.second));
    const Writer types = item.open("SourceSinkType");
    first.write_types(types, 1);
    second.write_types(types, 2);

    const std::string prefix = first.source_kind + "_" + first.sink_kind;
    if (wants_mesons_) write_mesons(item.open(prefix + "_Wilson_Mesons"), quarks, momenta_);
    if (wants_currents_ && first.sink_kind == "Point") {
      write_currents(item.open(prefix + "_Meson_Currents"), quarks, links_(context));
    }
    if (wants_baryons_) {
      write_baryons(item.open(prefix + "_Wilson_Baryons"), quarks, momenta_, adds_time_reversed_);
    }
  }

  void check_foreseen(const Pair& pair) const {
    std::vector<QuarkLine> lines;
    for (const auto& quark : pair) {
      if (quark.foreseen_record)
        lines.emplace_back(*quark.foreseen_record, quark.id, deck().lattice);
    }
    if (lines.size() == 2) check_match(pair, lines[0], lines[1]);
  }

  void check_match(const Pair& pair, const QuarkLine& first, const QuarkLine& second) const {
    const auto require = [&](bool is_same, const char* what) {
      if (is_same) return;
      pair[1].id.refuse(fmt::format("names '{}', which differs from '{}' in its {}",
                                    pair[1].id.text(), pair[0].id.text(), what));
    };
    require(first.origin[time_direction] == second.origin[time_direction], "source's time");
    require(first.source_kind == second.source_kind, "kind of source");
    require(first.sink_kind == second.sink_kind, "kind of sink");
    require(!wants_baryons_ || first.boundary_sign == second.boundary_sign, "boundary in time");
  }

  Element parameters_;
  bool wants_mesons_;
  bool wants_currents_;
  bool wants_baryons_;
  bool adds_time_reversed_;
  Momenta momenta_;
  GaugeInput gauge_;
  Input<GaugeField> links_;
  std::vector<Pair> pairs_;
};

}  // namespace

std::unique_ptr<Task> hadron_spectrum(const Setup& setup) {
  return std::make_unique<HadronSpectrum>(setup);
}

}  // namespace modqcd::chroma
