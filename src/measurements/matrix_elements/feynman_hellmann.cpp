// A current λ exp(-i q·(y - x0)) Γ at every site y changes a propagator S by λ F to first order,
// where F is the solution for the source exp(-i q·(y - x0)) Γ S(y). The measurement is the
// derivative of a hadron's two-point function with respect to λ, for one flavour.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "fields/columns.hpp"
#include "kernels/contractions/baryon.hpp"
#include "measurements/correlators/averaging.hpp"
#include "measurements/correlators/baryon_species.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/meson_gammas.hpp"
#include "measurements/correlators/quark_lines.hpp"
#include "measurements/kinds.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

using Complexes = std::vector<std::complex<double>>;

/// exp(-i q·(y - x0)) Γ S(y), on all slices.
class InsertionSource : public SourceTask {
 public:
  InsertionSource(Propagators forward, const Gamma& gamma, const Momentum& q)
      : forward_(std::move(forward)), gamma_(gamma), q_(q) {}

  [[nodiscard]] int count() const override { return forward_.source().count(); }

  [[nodiscard]] Coordinate origin(const Configuration& configuration, int index) const override {
    return forward_.source().origin(configuration, index);
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration = SourceTask::declare();
    declaration.outputs.front().record = propagator_object().record;  // it holds a whole field
    return declaration;
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {forward_.field(index)};
  }

  void run(int index, TaskContext& context) const override {
    PlaneWave wave{{}, origin(context.configuration(), index), context.lattice().extents()};
    for (std::size_t i = 0; i < q_.size(); ++i) wave.n[i] = -static_cast<double>(q_[i]);
    const PropagatorField source = between_gammas(gamma_, context.input<PropagatorField>(0), {});
    multiply(source, Profile(context.lattice(), wave));
    context.set_output(0, QuarkSource{columns_of(source)});
  }

 private:
  Propagators forward_;
  Gamma gamma_;
  Momentum q_;
};

Momentum read_insertion_momentum(const Parameter& table) {
  const std::vector<Parameter>& n = table.at_or("insertion_momentum", {0, 0, 0}).items(3);
  return {n[0].integer(), n[1].integer(), n[2].integer()};
}

/// The propagators F. All measurements that ask for the same ones share them.
Propagators with_insertion(const Parameter& quark, const Propagators& forward,
                           const std::string& gamma, const Momentum& q, TaskSetup& setup) {
  const std::string source =
      fmt::format("{} at q = [{}] on {}", gamma, fmt::join(q, ", "), forward.field(0).task);
  if (!setup.tasks.find(source_task_name(source))) {
    setup.tasks.add(source_task_name(source),
                    std::make_unique<InsertionSource>(forward, *parse_gamma(gamma), q));
  }
  return {quark, source, setup};
}

/// What the tasks for mesons and for baryons have in common. Their inputs are the hadron's quarks,
/// and then F for each insertion.
class FeynmanHellmannTask : public Task {
 public:
  [[nodiscard]] TaskDeclaration declare() const override { return mobile(quarks_.declaration()); }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return quarks_.inputs(index);
  }

  void run(int index, TaskContext& context) const override {
    const Projection projection{momenta_, quarks_.source().record_origin(index, context)};
    const std::vector<PropagatorField> fields = quarks_.fields(context);
    const std::span<const PropagatorField> all(fields);
    record_derivatives(all.first(flavours_), all.subspan(flavours_), projection, context);
    context.record_whole("insertions", {{insertions_.size()}, insertions_});
    context.record_whole("insertion_momentum",
                         {{q_.size()}, std::vector<std::int64_t>(q_.begin(), q_.end())});
    context.record_whole("momenta", momentum_labels(momenta_));
  }

 protected:
  FeynmanHellmannTask(const Parameter& table, std::size_t flavours, std::size_t struck,
                      TaskSetup& setup)
      : quarks_(table, flavours, setup),
        flavours_(flavours),
        struck_(struck),
        insertions_(Insertions(table).names()),
        q_(read_insertion_momentum(table)),
        momenta_(read_momenta(table)) {
    const Parameter& quark = table.at("quarks").items()[struck];
    const Propagators forward = quarks_.lines()[struck];
    for (const std::string& gamma : insertions_) {
      quarks_.add_line(with_insertion(quark, forward, gamma, q_, setup), struck, table, setup);
    }
  }

  [[nodiscard]] const std::vector<Propagators>& lines() const { return quarks_.lines(); }
  /// The flavour that has the insertions.
  [[nodiscard]] std::size_t struck() const { return struck_; }

 private:
  virtual void record_derivatives(std::span<const PropagatorField> quarks,
                                  std::span<const PropagatorField> inserted,
                                  const Projection& projection, TaskContext& context) const = 0;

  SinkQuarks quarks_;
  std::size_t flavours_;
  std::size_t struck_;
  std::vector<std::string> insertions_;
  Momentum q_;
  std::vector<Momentum> momenta_;
};

class MesonDerivativeTask : public FeynmanHellmannTask {
 public:
  MesonDerivativeTask(const Parameter& table, TaskSetup& setup)
      : FeynmanHellmannTask(table, 2, read_line(table), setup), gammas_(table) {}

 private:
  static std::size_t read_line(const Parameter& table) {
    return table.at_or("flavour", "quark").choice({"quark", "antiquark"});
  }

  void record_derivatives(std::span<const PropagatorField> quarks,
                          std::span<const PropagatorField> inserted, const Projection& projection,
                          TaskContext& context) const override {
    Complexes derivatives;
    for (const PropagatorField& f : inserted) {
      const Complexes rows = meson_correlators(
          struck() == 0 ? f : quarks[0], struck() == 1 ? f : quarks[1], gammas_.pairs, projection);
      derivatives.insert(derivatives.end(), rows.begin(), rows.end());
    }
    const auto times = static_cast<std::size_t>(context.lattice().extents()[time_direction]);
    context.record("correlator",
                   {{inserted.size(), gammas_.pairs.size(), projection.momenta.size(), times},
                    derivatives,
                    correlator_attributes()});
    context.record_whole("gammas", gammas_.labels());
  }

  MesonGammas gammas_;
};

/// By the product rule: each term once for each of its quarks of `flavour`, with the propagator of
/// `replacement` in that quark's place.
BaryonTerms differentiated(const BaryonTerms& terms, int flavour, int replacement) {
  constexpr int blocks = 16;  // of each flavour, one for each pair of spins
  BaryonTerms derivative;
  for (const auto& [quarks, weights] : terms) {
    for (std::size_t place = 0; place < quarks.size(); ++place) {
      if (quarks[place] / blocks != flavour) continue;
      std::array<int, 3> changed = quarks;
      changed[place] += blocks * (replacement - flavour);
      std::ranges::sort(changed);
      for (int channel = 0; channel < baryon_channels; ++channel) {
        derivative[changed][channel] += weights[channel];
      }
    }
  }
  return derivative;
}

class BaryonDerivativeTask : public FeynmanHellmannTask {
 public:
  BaryonDerivativeTask(const Parameter& table, const BaryonSpecies& species, TaskSetup& setup)
      : FeynmanHellmannTask(table, species.flavours.size(),
                            table.at("flavour").choice(species.flavours), setup),
        // Terms can use three propagators. With three flavours F takes the struck one's place,
        // which is safe since no term then has that flavour twice.
        place_of_f_(species.flavours.size() < 3 ? species.flavours.size() : struck()),
        terms_(differentiated(baryon_terms(species.interpolator,
                                           {read_projector(table, 1), read_projector(table, -1)}),
                              static_cast<int>(struck()), static_cast<int>(place_of_f_))),
        sign_(time_boundary_sign(species.interpolator, lines())) {}

 private:
  void record_derivatives(std::span<const PropagatorField> quarks,
                          std::span<const PropagatorField> inserted, const Projection& projection,
                          TaskContext& context) const override {
    const int times = context.lattice().extents()[time_direction];
    Complexes positive;
    Complexes negative;
    for (const PropagatorField& f : inserted) {
      std::vector fields(quarks.begin(), quarks.end());
      fields.resize(std::max(fields.size(), place_of_f_ + 1), f);
      fields[place_of_f_] = f;
      Complexes channels = baryon_correlators(fields, terms_, projection);
      apply_boundary_sign(channels, sign_, projection.origin[time_direction], times);
      const auto middle = channels.begin() + std::ssize(channels) / 2;
      positive.insert(positive.end(), channels.begin(), middle);
      negative.insert(negative.end(), middle, channels.end());
    }
    const std::vector shape{inserted.size(), projection.momenta.size(),
                            static_cast<std::size_t>(times)};
    context.record("correlator", {shape, positive, correlator_attributes(sign_)});
    context.record("negative_parity", {shape, negative, correlator_attributes(sign_)});
  }

  std::size_t place_of_f_;
  BaryonTerms terms_;
  int sign_;
};

std::unique_ptr<Task> make_feynman_hellmann_task(const Parameter& table, TaskSetup& setup) {
  if (table.find("baryon") == nullptr) return make_task<MesonDerivativeTask>(table, setup);
  return std::make_unique<BaryonDerivativeTask>(table, read_baryon_species(table), setup);
}

}  // namespace

TaskKind built_in::feynman_hellmann_kind() {
  return with_averaging({TaskKind::Section::measure,
                         "feynman_hellmann",
                         {"source", "quarks", "flavour", "insertions", "insertion_momentum",
                          "momenta", "sink_smear", "gammas", "baryon", "polarisation"},
                         make_feynman_hellmann_task});
}

}  // namespace modqcd
