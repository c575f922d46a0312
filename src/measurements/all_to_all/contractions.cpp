#include "measurements/all_to_all/contractions.hpp"

#include <algorithm>
#include <utility>

#include "fields/columns.hpp"
#include "kernels/all_to_all/meson_fields.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/correlators/meson_gammas.hpp"
#include "measurements/correlators/missing_signs.hpp"
#include "measurements/kinds.hpp"
#include "tasks/field_objects.hpp"

namespace modqcd {
namespace {

using Numbers = std::vector<std::complex<double>>;

/// Its steps record the rows of `blocks`.
class BlockSum : public Task {
 public:
  void complete(const std::string& name, Datasets& file) const override {
    const Dataset& blocks = file.at(name + "/blocks");
    const auto& terms = std::get<Numbers>(blocks.values);
    Numbers sum(terms.size() / blocks.shape.front());
    for (std::size_t i = 0; i < terms.size(); ++i) sum[i % sum.size()] += terms[i];
    Dataset correlator{blocks.shape, std::move(sum), blocks.attributes};
    correlator.shape.front() = 1;
    file[name + "/correlator"] = std::move(correlator);
  }
};

/// The matrices of one end of the mesons. Each has its meson field made once.
struct EndGammas {
  void add(const Gamma& gamma) {
    const auto known = std::ranges::find(distinct, gamma);
    of_pair.push_back(static_cast<int>(known - distinct.begin()));
    if (known == distinct.end()) distinct.push_back(gamma);
  }

  std::vector<Gamma> distinct;
  std::vector<int> of_pair;
};

/// A step joins one block of the first quark with each of the second in turn, so it holds the meson
/// fields of only one pair of blocks and one momentum at a time. With S1 = Σ v_i w_i† and the way
/// back Σ b_j a_j†, the meson is Σ_ij (a_j† Γsink v_i) conj(b_j† Γsource† w_i).
class MesonBlockSum : public BlockSum {
 public:
  MesonBlockSum(AllToAll first, AllToAll second, Return way_back, const Parameter& table,
                const TaskSetup& setup)
      : first_(std::move(first)),
        second_(std::move(second)),
        is_reflected_(way_back == Return::reflected),
        gammas_(table),
        momenta_(read_momenta(table)),
        lattice_(setup.lattice),
        boundary_sign_(meson_boundary_sign(table, setup.job)) {
    const Gamma reflection = is_reflected_ ? gamma_5 : Gamma{};
    for (const GammaPair& pair : gammas_.pairs) {
      sinks_.add(reflection * pair.sink);
      sources_.add(adjoint(pair.source * reflection));
    }
    if (shares_noise() && first_.noise()->hits == 1 &&
        first_.noise()->dilution.periods()[time_direction] != lattice_[time_direction]) {
      table.at("source").refuse(
          "gives both quarks the same single hit of noise, which would bias the meson; give it "
          "more hits or a time_dilution of the whole time extent, or name two sources");
    }
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    const auto working_bytes = [this](SiteIndex sites) {
      // The two extra fields are for the ranks' shares in `correlate`.
      return MesonFields::bytes_needed(std::max(first_.largest_block(), second_.largest_block()),
                                       sinks_.distinct.size() + sources_.distinct.size() + 2,
                                       lattice_, sites);
    };
    return {.role = Role::contract,
            .steps = first_.block_count(),
            .is_measurement = true,
            .working_bytes = working_bytes,
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    std::vector<ObjectName> names;
    first_.add_inputs(index, names);
    second_.add_inputs(names);
    return names;
  }

  void run(int index, TaskContext& context) const override {
    const auto times = static_cast<std::size_t>(lattice_[time_direction]);
    Numbers sum(gammas_.pairs.size() * momenta_.size() * times);
    const auto [v, w] = AllToAll::input(context, 0);
    for (int block = 0; block < second_.block_count(); ++block) {
      const AllToAll::Sets back = AllToAll::input(context, 2, block);
      const std::vector<double> weights = weigh(first_.blocks()[index], second_.blocks()[block]);
      for (std::size_t p = 0; p < momenta_.size(); ++p) {
        context.stop_if_asked();
        const MesonFields sink(is_reflected_ ? back.v : back.w, v, sinks_.distinct, momenta_[p]);
        const MesonFields source(is_reflected_ ? back.w : back.v, w, sources_.distinct,
                                 momenta_[p]);
        for (std::size_t pair = 0; pair < gammas_.pairs.size(); ++pair) {
          const Numbers term =
              correlate({sink, sinks_.of_pair[pair]}, {source, sources_.of_pair[pair]}, weights,
                        boundary_sign_, context.lattice().communicator);
          for (std::size_t k = 0; k < times; ++k) {
            sum[(pair * momenta_.size() + p) * times + k] += term[k];
          }
        }
      }
    }
    context.record("blocks", {{gammas_.pairs.size(), momenta_.size(), times},
                              sum,
                              correlator_attributes(boundary_sign_)});
    context.record_whole("gammas", gammas_.labels());
    context.record_whole("momenta", momentum_labels(momenta_));
  }

 private:
  [[nodiscard]] bool shares_noise() const {
    return first_.noise() && second_.noise() && first_.noise()->name == second_.noise()->name;
  }

  /// As [j][i], for the mean over the source points.
  [[nodiscard]] std::vector<double> weigh(const AllToAll::Block& of_first,
                                          const AllToAll::Block& of_second) const {
    const auto points = static_cast<double>(volume(lattice_));
    const bool can_avoid_bias = shares_noise() && first_.noise()->hits > 1;
    std::vector<double> weights;
    for (int j = 0; j < of_second.size; ++j) {
      for (int i = 0; i < of_first.size; ++i) {
        const auto a = first_.entry_of(of_first.first + i);
        const auto b = second_.entry_of(of_second.first + j);
        weights.push_back((can_avoid_bias && a && b ? weight_of_entries(*a, *b) : 1) / points);
      }
    }
    return weights;
  }

  /// Pairing a noise vector with itself would add a spurious term that joins each quark's two ends.
  /// So that pair is left out, and pairs with the other hits on the same sites are weighted up.
  [[nodiscard]] double weight_of_entries(int a, int b) const {
    const AllToAll::Noise& noise = *first_.noise();
    if (a == b) return 0;
    return (a - b) % noise.dilution.parts() == 0 ? noise.hits / (noise.hits - 1.0) : 1;
  }

  AllToAll first_;
  AllToAll second_;
  bool is_reflected_;
  MesonGammas gammas_;
  std::vector<Momentum> momenta_;
  Coordinate lattice_;
  int boundary_sign_;
  EndGammas sinks_;
  EndGammas sources_;
};

/// Only the diagonal of the meson fields counts, so it takes twelve vectors at a time as a loop on
/// noise would.
class LoopBlockSum : public BlockSum {
 public:
  LoopBlockSum(AllToAll quark, const Parameter& table)
      : quark_(std::move(quark)), insertions_(table) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .steps = quark_.block_count(),
            .is_measurement = true,
            .working_bytes = field_bytes(4 * PropagatorField::site_components),
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    std::vector<ObjectName> names;
    quark_.add_inputs(index, names);
    return names;
  }

  void run(int /*index*/, TaskContext& context) const override {
    const auto [v, w] = AllToAll::input(context, 0);
    const auto term_from = [&v = v, &w = w, this](int first) {
      return insertions_.correlator(v.propagator_from(first),
                                    between_gammas(gamma_5, w.propagator_from(first), gamma_5), {});
    };
    Dataset sum = term_from(0);
    auto& numbers = std::get<Numbers>(sum.values);
    constexpr int columns = FermionField::site_components;
    for (int first = columns; first < v.size(); first += columns) {
      std::ranges::transform(numbers, std::get<Numbers>(term_from(first).values), numbers.begin(),
                             std::plus{});
    }
    context.record("blocks", std::move(sum));
    insertions_.record_labels(context);
    context.record_whole("time_dilution", {{}, std::vector<std::int64_t>{1}});
  }

 private:
  AllToAll quark_;
  Insertions insertions_;
};

}  // namespace

std::unique_ptr<Task> make_all_to_all_meson(const AllToAll& first, const AllToAll& second,
                                            Return way_back, const Parameter& table,
                                            const TaskSetup& setup) {
  return std::make_unique<MesonBlockSum>(first, second, way_back, table, setup);
}

std::unique_ptr<Task> make_all_to_all_loop(const AllToAll& quark, const Parameter& table) {
  return std::make_unique<LoopBlockSum>(quark, table);
}

TaskKind built_in::all_to_all_meson_kind() {
  const auto make = [](const Parameter& table, TaskSetup& setup) {
    const std::vector<AllToAll> quarks = AllToAll::of_two_quarks(table, setup);
    const SmearingPair source = read_smearing_pair(table, "smear", setup);
    const SmearingPair sink = read_smearing_pair(table, "sink_smear", setup);
    const AllToAll there = quarks[0].smeared(sink[0], source[0], setup.tasks);
    const AllToAll back = quarks[1].smeared(source[1], sink[1], setup.tasks);
    return make_all_to_all_meson(there, back, Return::direct, table, setup);
  };
  return {TaskKind::Section::measure,
          "all_to_all_meson",
          {"quarks", "source", "gammas", "momenta", "smear", "sink_smear", "block"},
          make};
}

TaskKind built_in::all_to_all_loop_kind() {
  const auto make = [](const Parameter& table, TaskSetup& setup) {
    const AllToAll quark(table.at("quark"), table.find("source"), table, setup);
    const std::optional<Smearing> smearing = Smearing::read(table, "smear", setup);
    return make_all_to_all_loop(quark.smeared(smearing, smearing, setup.tasks), table);
  };
  return {TaskKind::Section::measure,
          "all_to_all_loop",
          {"quark", "source", "insertions", "momenta", "smear", "block"},
          make};
}

}  // namespace modqcd
