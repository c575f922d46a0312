#include "chroma/measurements/hadrons/momenta.hpp"
#include "chroma/measurements/hadrons/sink_pair.hpp"
#include "chroma/measurements/kinds.hpp"
#include "kernels/contractions/meson.hpp"

namespace modqcd::chroma {
namespace {

constexpr std::array labels{"source_particle", "source_wavetype", "sink_particle", "sink_wavetype"};

/// It turns a quark line S into left S right.
struct SpinInsertion {
  Gamma left;
  Gamma right;
};

SpinInsertion read_insertion(const Element& group) {
  group.pass_over({"version"});
  const std::size_t type = group.at("SpinInsertionType")
                               .choice({"NONE", "LEFT_GAMMA_INSERTION", "RIGHT_GAMMA_INSERTION"});
  if (type == 0) return {};
  const Gamma gamma = numbered_gamma(group.at("gamma").integer(0, numbered_gammas - 1));
  return type == 1 ? SpinInsertion{gamma, {}} : SpinInsertion{{}, gamma};
}

/// The source's insertion acts on the first quark, and the sink's on γ5 S2† γ5.
GammaPair read_gammas(const Element& term) {
  const SpinInsertion source = read_insertion(term.at("SourceSpinInsertion"));
  const SpinInsertion sink = read_insertion(term.at("SinkSpinInsertion"));
  return {sink.right * source.left, source.right * sink.left};
}

class MesonSpectrum : public Measurement {
 public:
  explicit MesonSpectrum(const Setup& setup)
      : Measurement(setup, "MesonSpectrum"),
        momenta_(setup.parameters({"1"})),
        gauge_(reads_gauge(setup.id("gauge_id"))) {
    for (const Element& item : setup.id("correlators").items()) {
      deck().attempt([&] { correlators_.push_back(read_correlator(item)); });
    }
  }

 private:
  struct Term {
    SinkPair::Inputs quarks;
    GammaPair gammas;
    double factor;
  };

  struct Correlator {
    Element group;
    std::vector<Term> terms{};
  };

  Correlator read_correlator(const Element& group) {
    for (const char* label : labels) static_cast<void>(group.at(label));
    Correlator correlator{group};
    const Element terms = group.at("correlator_terms");
    for (const Element& term : terms.items()) {
      const SinkPair::Inputs quarks{reads_propagator(term.at("first_id")),
                                    reads_propagator(term.at("second_id"))};
      correlator.terms.push_back({quarks, read_gammas(term), term.at("factor").real()});
      SinkPair::foreseen(quarks, deck().lattice);
    }
    if (correlator.terms.empty()) terms.refuse("must hold at least one <elem>");
    return correlator;
  }

  void measure(TaskContext& context, const Writer& report) const override {
    write_opening(report, context, gauge_, 3);
    const Writer list = report.open("Wilson_hadron_measurements");
    for (const Correlator& one : correlators_) measure_sum(one, context, list.open("elem"));
  }

  void measure_sum(const Correlator& correlator, const TaskContext& context,
                   const Writer& item) const {
    for (const char* label : labels) item.copy(correlator.group.at(label));
    const SinkPair leading(correlator.terms.front().quarks, context);
    leading.write_masses(item);
    const Writer records = item.open("Forward_prop_headers");
    const Writer norms = item.open("Forward_prop_correlator");
    const Writer types = item.open("SourceSinkType");

    std::vector<std::complex<double>> sum;
    for (const Term& term : correlator.terms) {
      const SinkPair pair(term.quarks, context);
      pair.write_records(records.open("elem"));
      write_norms(norms.open("elem"), term.quarks, context);
      pair.write_types(types.open("elem"));
      const auto values =
          meson_correlators(term.quarks[0].field(context), term.quarks[1].field(context),
                            {&term.gammas, 1}, momenta_.projection(leading.first.origin));
      sum.resize(values.size());
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += term.factor * values[i];
    }
    momenta_.write(item.open("Mesons"), "mesprop", sum);
  }

  Momenta momenta_;
  GaugeInput gauge_;
  std::vector<Correlator> correlators_;
};

}  // namespace

std::unique_ptr<Task> meson_spectrum(const Setup& setup) {
  return std::make_unique<MesonSpectrum>(setup);
}

}  // namespace modqcd::chroma
