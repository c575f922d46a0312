// What the RI/MOM and RI/SMOM schemes need. With g_p(x) = exp(-i p·x) S_p(x) in the source's gauge,
// a leg is the mean of g_p, and a bilinear that of γ5 g_out† γ5 Γ g_in.
#include "kernels/contractions/vertex.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "fields/algebra/gamma.hpp"
#include "fields/columns.hpp"
#include "measurements/kinds.hpp"
#include "measurements/quarks/propagator.hpp"
#include "measurements/sources/plane_wave_source.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

using FourMomentum = PlaneWaveSource::FourMomentum;

/// Two entries of the source.
struct Pair {
  int in;
  int out;
};

const PlaneWaveSource& as_plane_waves(const Parameter& name, const TaskSetup& setup) {
  const auto* source = dynamic_cast<const PlaneWaveSource*>(&find_source(name, setup));
  if (source == nullptr) name.refuse("must name a source of type \"plane_wave\"");
  return *source;
}

/// By default each momentum with itself, as RI/MOM has it.
std::vector<Pair> read_pairs(const Parameter& table, int momenta) {
  std::vector<Pair> pairs;
  if (const Parameter* list = table.find("pairs")) {
    for (const Parameter& pair : list->items()) {
      pairs.push_back(
          {pair.items(2)[0].integer(0, momenta - 1), pair.items(2)[1].integer(0, momenta - 1)});
    }
  } else {
    for (int index = 0; index < momenta; ++index) pairs.push_back({index, index});
  }
  return pairs;
}

/// The phases with which a wave continues across the boundaries, in turns from 0 up to 1.
FourMomentum boundary_turns(FourMomentum n) {
  for (double& turns : n) turns -= std::floor(turns);
  return n;
}

FourMomentum boundary_turns(const Quark& quark) {
  FourMomentum turns{};
  for (int mu = 0; mu < dimensions; ++mu) turns[mu] = quark.boundary_sign(mu) < 0 ? 0.5 : 0;
  return turns;
}

/// For each momentum, solves whose boundary phases suit it.
std::vector<Propagators> read_legs(const Parameter& table, const PlaneWaveSource& source,
                                   TaskSetup& setup) {
  const bool may_twist = table.at_or("twisted", false).boolean();
  const Propagators plain(table.at("quark"), table.at("source"), setup);
  const Quark& quark = plain.quark();
  if (may_twist && (!quark.is_solved_here || quark.twist != FourMomentum{})) {
    table.at("twisted").refuse(
        "needs a quark that the job solves itself, and that has no twist of its own");
  }

  std::vector<Propagators> legs;
  for (int index = 0; index < source.count(); ++index) {
    const FourMomentum turns = boundary_turns(source.momentum(index));
    if (turns == boundary_turns(quark)) {
      legs.push_back(plain);
    } else if (may_twist) {
      legs.emplace_back(table.at("quark"), table.at("source").text(), setup, turns);
    } else {
      table.at("source").refuse(fmt::format(
          "has the momentum [{}], which does not suit the boundary of quark.{}: a component must "
          "be whole where the quark is periodic, and half an odd number where it is antiperiodic; "
          "twisted = true allows any",
          fmt::join(source.momentum(index), ", "), quark.name));
    }
  }
  return legs;
}

/// Has a step for each momentum's leg, and then one for each pair's bilinears.
class VertexTask : public Task {
 public:
  VertexTask(const Parameter& table, TaskSetup& setup)
      : source_(as_plane_waves(table.at("source"), setup)),
        legs_(read_legs(table, source_, setup)),
        pairs_(read_pairs(table, source_.count())) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .steps = source_.count() + static_cast<int>(pairs_.size()),
            .is_measurement = true,
            .working_bytes = field_bytes(1),
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    if (!is_leg(index)) return {field(pair_at(index).in), field(pair_at(index).out)};
    if (source_.rotation()) return {field(index), *source_.rotation()};
    return {field(index)};
  }

  [[nodiscard]] std::string identity(int index) const override {
    return is_leg(index) ? "leg" : "bilinears";
  }

  void run(int index, TaskContext& context) const override {
    if (is_leg(index)) {
      record_leg(source_.momentum(index), context);
    } else {
      record_bilinears(pair_at(index), context);
    }
  }

  void complete(const std::string& name, Datasets& file) const override {
    std::vector<std::int64_t> entries;
    for (const Pair& pair : pairs_) entries.insert(entries.end(), {pair.in, pair.out});
    file[name + "/pairs"] = {{pairs_.size(), 2}, entries};
  }

 private:
  [[nodiscard]] bool is_leg(int index) const { return index < source_.count(); }
  [[nodiscard]] const Pair& pair_at(int index) const { return pairs_[index - source_.count()]; }
  [[nodiscard]] ObjectName field(int entry) const { return legs_[entry].field(entry); }

  /// exp(i (p_out - p_in)·x)
  static Profile phase(const FourMomentum& in, FourMomentum out, const Lattice& lattice) {
    for (int mu = 0; mu < dimensions; ++mu) out[mu] -= in[mu];
    return {lattice, PlaneWave{out, {}, lattice.extents()}};
  }

  void record_leg(const FourMomentum& n, TaskContext& context) const {
    std::optional<GaugeRotation> rotation;
    if (source_.rotation()) rotation = context.input<GaugeRotation>(1);
    context.record("legs", {{propagator_columns, propagator_columns},
                            mean_leg(context.input<PropagatorField>(0),
                                     phase(n, {}, context.lattice()), rotation)});
    context.record("momenta", {{n.size()}, std::vector(n.begin(), n.end())});
  }

  /// The colours at x are summed over, so the rotation drops out.
  void record_bilinears(const Pair& pair, TaskContext& context) const {
    const Profile transfer =
        phase(source_.momentum(pair.in), source_.momentum(pair.out), context.lattice());
    context.record("bilinears", {{numbered_gammas, propagator_columns, propagator_columns},
                                 mean_bilinears(context.input<PropagatorField>(0),
                                                context.input<PropagatorField>(1), transfer)});
  }

  const PlaneWaveSource& source_;
  std::vector<Propagators> legs_;  ///< by entry of the source
  std::vector<Pair> pairs_;
};

}  // namespace

TaskKind built_in::vertex_kind() {
  return {TaskKind::Section::measure,
          "vertex",
          {"source", "quark", "pairs", "twisted"},
          make_task<VertexTask>,
          {"pairs"}};
}

}  // namespace modqcd
