// lalibe's FH_PROPAGATOR: for each current Γ and momentum p, the solution for the source
// exp(i p·(x - x0)) Γ S(x) on all sites.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "chroma/measurements/hadrons/momenta.hpp"
#include "chroma/measurements/kinds.hpp"
#include "chroma/measurements/quarks/solve.hpp"
#include "fields/columns.hpp"
#include "schedule/plan.hpp"
#include "tasks/field_objects.hpp"

namespace modqcd::chroma {
namespace {

/// Directions count from 1 for x. The axial currents are γ_μ γ5.
Gamma read_current(const Element& name) {
  constexpr std::array gammas{gamma_x, gamma_y, gamma_z, gamma_t};
  name.require({"S", "P", "V1", "V2", "V3", "V4", "A1", "A2", "A3", "A4", "T12", "T13", "T14",
                "T23", "T24", "T34"});
  const std::string text = name.text();
  Gamma product;
  for (const char digit : text.substr(1)) product = product * gammas.at(digit - '1');
  return text[0] == 'P' || text[0] == 'A' ? product * gamma_5 : product;
}

std::vector<Momentum> read_momenta(const Element& parameters, Deck& deck) {
  std::vector<Momentum> momenta{Momentum{}};
  if (const auto longest = parameters.find("p2_max")) {
    momenta = momenta_within(read_momentum_square(*longest));
  } else if (const auto list = parameters.find("mom_list")) {
    momenta.clear();
    for (const Element& item : list->items()) momenta.push_back(read_momentum(item));
    if (momenta.empty()) list->refuse("must hold at least one <elem>");
  }
  if (std::any_of(momenta.begin(), momenta.end() - 1, [](auto p) { return p != Momentum{}; })) {
    deck.warn(parameters,
              "has several momenta; modqcd gives each propagator its own momentum, but lalibe adds "
              "all earlier momenta to it");
  }
  return momenta;
}

class InsertionTask : public Task {
 public:
  InsertionTask(const PropagatorInput& forward, const Gamma& current, const Momentum& momentum)
      : id_(forward.id), forward_(forward.object), current_(current), momentum_(momentum) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.outputs = {ObjectType{"source", propagator_object().record}}};
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {forward_.field, forward_.header};
  }

  void run(int /*index*/, TaskContext& context) const override {
    const Element record =
        open_record(context.input<Header>(1).record_xml, {Stage::propagator}, id_);
    const Coordinate& lattice = context.lattice().extents();
    PlaneWave wave{{}, recorded_origin(record, lattice), lattice};
    std::ranges::copy(momentum_, wave.n.begin());
    const PropagatorField source = between_gammas(current_, context.input<PropagatorField>(0), {});
    multiply(source, Profile(context.lattice(), wave));
    context.set_output(0, QuarkSource{columns_of(source)});
  }

 private:
  Element id_;
  NamedObject forward_;
  Gamma current_;
  Momentum momentum_;
};

class FeynmanHellmann : public Measurement {
 public:
  explicit FeynmanHellmann(const Setup& setup)
      : Measurement(setup, "fh_propagator"),
        parameters_(setup.element.at("FHParams")),
        solve_(parameters_.at("PropagatorParam"),
               deck().find(setup.id("gauge_id"), comm::FieldKind::gauge).field, deck()),
        forward_(reads_propagator(setup.id("src_prop_id"))) {
    const std::vector<Element> currents = parameters_.at("currents").items();
    const std::vector<Momentum> momenta = read_momenta(parameters_, deck());
    const std::vector<Element> ids = setup.id("fh_prop_id").items();
    if (currents.empty()) parameters_.at("currents").refuse("must hold at least one <elem>");
    if (ids.size() != currents.size() * momenta.size()) {
      setup.id("fh_prop_id")
          .refuse(fmt::format("must hold {} ids, one for each current and momentum, not {}",
                              currents.size() * momenta.size(), ids.size()));
    }
    if (solve_.wants_ward_sums()) {
      deck().warn(parameters_.at("PropagatorParam").at("obsvP"),
                  "asks for the Ward sums of Feynman-Hellmann propagators, which are left out");
    }

    const auto known = forward_.foreseen_record(Stage::propagator);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Element& current = currents[i / momenta.size()];
      const ObjectName source{fmt::format("insertion {}/{}", i, setup.task)};
      deck().attempt([&] {
        deck().tasks.add(source.task,
                         std::make_unique<InsertionTask>(forward_, read_current(current),
                                                         momenta[i % momenta.size()]));
      });
      const ObjectName field =
          solve_.add(ids[i], source, current.text() + " on " + forward_.id.text(), deck()).field;
      solves_.push_back(reads<StepResults>(results_of(field.task)));
      makes(ids[i], comm::FieldKind::propagator,
            known ? std::optional(solve_.record(*known)) : std::nullopt, field);
    }
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    for (const auto& solves : solves_) write_columns(report, "QuarkProp4", solves(context));
    deliver(context,
            header_from("propagator", solve_.record(forward_.record(context, Stage::propagator))));
  }

  Element parameters_;
  Solve solve_;
  PropagatorInput forward_;
  std::vector<Input<StepResults>> solves_;
};

}  // namespace

std::unique_ptr<Task> feynman_hellmann_propagators(const Setup& setup) {
  return std::make_unique<FeynmanHellmann>(setup);
}

}  // namespace modqcd::chroma
