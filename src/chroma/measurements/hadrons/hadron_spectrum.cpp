#include "chroma/measurements/hadrons/hadrons.hpp"
#include "chroma/measurements/hadrons/sink_pair.hpp"
#include "chroma/measurements/kinds.hpp"
#include "kernels/contractions/meson.hpp"

namespace modqcd::chroma {
namespace {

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
        momenta_(parameters_),
        gauge_(reads_gauge(setup.id("gauge_id"))),
        links_(reads<GaugeField>(gauge_.object.field)) {
    for (const Element& item : setup.id("sink_pairs").items()) {
      pairs_.push_back(
          {reads_propagator(item.at("first_id")), reads_propagator(item.at("second_id"))});
      deck().attempt([&] {
        if (const auto known = SinkPair::foreseen(pairs_.back(), deck().lattice))
          check_match(*known);
      });
    }
    if (wants_currents_ || adds_time_reversed_) works_with(2 * PropagatorField::site_components);
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    write_opening(report, context, gauge_, 15);
    const Writer list = report.open("Wilson_hadron_measurements");
    for (const auto& inputs : pairs_) measure_pair(inputs, context, list.open("elem"));
  }

  void measure_pair(const SinkPair::Inputs& inputs, const TaskContext& context,
                    const Writer& item) const {
    const SinkPair pair(inputs, context);
    check_match(pair);
    const SinkPair::Line& first = pair.first;
    const QuarkPair quarks{inputs[0].field(context), inputs[1].field(context), first.origin,
                           first.boundary_sign};

    pair.write_masses(item);
    pair.write_records(item.open("Forward_prop_headers"));
    write_norms(item.open("Forward_prop_correlator"), inputs, context);
    pair.write_types(item.open("SourceSinkType"));

    const std::string prefix = first.source_kind + "_" + first.sink_kind;
    if (wants_mesons_) write_mesons(item.open(prefix + "_Wilson_Mesons"), quarks, momenta_);
    if (wants_currents_ && first.sink_kind == "Point") {
      write_currents(item.open(prefix + "_Meson_Currents"), quarks, links_(context));
    }
    if (wants_baryons_) {
      write_baryons(item.open(prefix + "_Wilson_Baryons"), quarks, momenta_, adds_time_reversed_);
    }
  }

  void check_match(const SinkPair& pair) const {
    const auto& [first, second] = pair;
    pair.require(first.source_kind == second.source_kind, "kind of source");
    pair.require(first.sink_kind == second.sink_kind, "kind of sink");
    pair.require(!wants_baryons_ || first.boundary_sign == second.boundary_sign,
                 "boundary in time");
  }

  Element parameters_;
  bool wants_mesons_;
  bool wants_currents_;
  bool wants_baryons_;
  bool adds_time_reversed_;
  Momenta momenta_;
  GaugeInput gauge_;
  Input<GaugeField> links_;
  std::vector<SinkPair::Inputs> pairs_;
};

}  // namespace

std::unique_ptr<Task> hadron_spectrum(const Setup& setup) {
  return std::make_unique<HadronSpectrum>(setup);
}

}  // namespace modqcd::chroma
