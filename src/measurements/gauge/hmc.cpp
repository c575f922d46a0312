#include "measurements/gauge/hmc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "fields/field_records.hpp"
#include "hmc/gauge_action.hpp"
#include "hmc/markov_chain.hpp"
#include "io/chain_history.hpp"
#include "io/fields/gauge_file.hpp"
#include "io/fingerprint.hpp"
#include "io/input_file.hpp"
#include "io/result_directory.hpp"
#include "io/text.hpp"
#include "kernels/gauge/gauge_observables.hpp"
#include "measurements/gauge/chain_links.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/gauge/thermalisation_file.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

constexpr const char* task_name = "gauge/hmc";
constexpr double seconds_between_lines = 30;

/// Where a group left each of its chains.
struct ChainEnd {
  int trajectory;
  GaugeField links;
};
using ChainEnds = std::map<int, ChainEnd>;

GaugeField periodic_links(const SiteRecords& records, const std::filesystem::path& file,
                          const Lattice& lattice) {
  constexpr double far_from_unitary = 1e-3;
  auto links = std::any_cast<GaugeField>(gauge_object().unpack(lattice, records));
  if (unitarity_deviation(links) > far_from_unitary) {
    io::refuse(file, "it has open boundaries, and a chain needs periodic ones");
  }
  return links;
}

void report(const io::ChainHistory& rows, TaskContext& context) {
  constexpr double hopeless_delta_h = 5;
  const auto accepted = std::reduce(rows.accepted.begin(), rows.accepted.end());
  context.report_progress(fmt::format("{} of {} trajectories accepted, plaquette {:.6f}", accepted,
                                      rows.trajectories(), rows.plaquette.back()));
  const auto has_a_chance = [](double delta_h) { return delta_h < hopeless_delta_h; };
  if (context.lattice().communicator.is_leader() &&
      std::ranges::none_of(rows.delta_h, has_a_chance)) {
    log::warning(
        fmt::format("{}: the chain is stuck, with a last ΔH of {:.3g}; raise hmc.thermalise, or "
                    "hmc.steps with hmc.integrator = \"omelyan4\"",
                    context.configuration().name, rows.delta_h.back()));
  }
  for (auto& [path, dataset] : rows.datasets()) context.append_rows(path, std::move(dataset));
}

class HmcTask : public Task {
 public:
  HmcTask(Generation generation, const std::filesystem::path& directory)
      : generation_(std::move(generation)), directory_(directory) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::hmc,
            .outputs = {gauge_object()},
            .shares_outputs = true,
            .working_bytes =
                field_bytes(hmc::MarkovChain::site_components + GaugeField::site_components),
            .counted_as = "handovers",
            .runs_in_sequence = true};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }

  void run(int /*index*/, TaskContext& context) const override {
    const Configuration& wanted = context.configuration();
    io::ChainHistory rows;
    const GaugeField links = lacks_only_its_end(context) ? links_after(wanted.trajectory, context)
                                                         : generate(rows, context);
    if (const int end = generation_.end_of_step(wanted); end > wanted.trajectory) {
      evolve(links, wanted.trajectory, end, rows, context);
    }
    context.kept<ChainEnds>().insert_or_assign(wanted.chain, ChainEnd{wanted.trajectory, links});
    context.set_output(0, links);
    report(rows, context);
  }

 private:
  /// True if the job has been given a few trajectories more, but no further configuration. To make
  /// the last one again might change its bits, on which results rest.
  [[nodiscard]] bool lacks_only_its_end(const TaskContext& context) const {
    const Configuration& wanted = context.configuration();
    const comm::Communicator& ranks = context.lattice().communicator;
    if (generation_.end_of_step(wanted) == wanted.trajectory) return false;
    bool is_stored = false;
    ranks.agree([&] {
      if (!ranks.is_leader() || !io::is_there(wanted.gauge_file)) return;
      const auto history = io::ChainHistory::read(wanted.gauge_file.parent_path());
      is_stored = history && history->trajectories() >= wanted.trajectory;
    });
    return ranks.any(is_stored);
  }

  GaugeField generate(io::ChainHistory& rows, TaskContext& context) const {
    const int last = context.configuration().trajectory;
    const int before = last - generation_.every;
    GaugeField links = evolve(links_after(before, context), before, last, rows, context);
    // The chain and the measurements go on from what the file will hold, as a resumed job must.
    if (generation_.precision == 32) round_to_single(links);
    links.exchange_halo();
    rows.links.back() =
        static_cast<std::int64_t>(io::links_checksum(to_records(links), links.lattice()));
    return links;
  }

  [[nodiscard]] hmc::Noise noise(std::int64_t trajectory, const TaskContext& context) const {
    return {static_cast<std::uint64_t>(generation_.seed), context.configuration().chain,
            trajectory};
  }

  [[nodiscard]] hmc::MarkovChain chain_from(const GaugeField& links) const {
    return {links, hmc::quenched(generation_.couplings), generation_.integrator};
  }

  GaugeField evolve(const GaugeField& links, int before, int last, io::ChainHistory& rows,
                    const TaskContext& context) const {
    hmc::MarkovChain chain = chain_from(links);
    for (int done = before; done < last; ++done) {
      context.stop_if_asked();
      const hmc::TrajectoryRecord record = chain.advance(noise(done + 1, context));
      rows.plaquette.push_back(record.plaquette);
      rows.delta_h.push_back(record.delta_h);
      rows.accepted.push_back(record.is_accepted ? 1 : 0);
      rows.links.push_back(0);
    }
    return chain.links();
  }

  /// Only the first step of a resumed chain reads a file.
  [[nodiscard]] GaugeField links_after(int trajectory, TaskContext& context) const {
    if (trajectory == 0) return thermalised(context);
    const Configuration& next = context.configuration();
    const ChainEnds& ends = context.kept<ChainEnds>();
    if (const auto end = ends.find(next.chain);
        end != ends.end() && end->second.trajectory == trajectory) {
      return end->second.links;
    }
    try {
      const auto file = next.gauge_file.parent_path() / generation_.file_name(trajectory);
      return periodic_links(read_chain_links(file, trajectory, context.lattice()).links, file,
                            context.lattice());
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("cannot continue the chain to {}: {}; restore that file, or delete it and "
                      "its results to have it made again",
                      next.name, error.what()));
    }
  }

  /// Goes on from where an earlier run was stopped or killed.
  [[nodiscard]] GaugeField thermalised(const TaskContext& context) const {
    constexpr double seconds_between_stores = 600;
    constexpr double seconds_worth_storing = 1;
    const ThermalisationFile file(directory_, context.configuration(), start_identity(context));
    const auto earlier = file.load(context.lattice());
    hmc::MarkovChain chain = chain_from(earlier ? earlier->links : first_links(context));
    const comm::Communicator& ranks = context.lattice().communicator;
    Stopwatch unstored;
    Stopwatch silence;
    for (int done = earlier ? earlier->trajectories : 0; done < generation_.thermalise;) {
      const hmc::Noise next = noise(-1 - done, context);
      if (2 * done < generation_.thermalise) {
        chain.advance_unchecked(next);
      } else {
        chain.advance(next);
      }
      const bool is_last = ++done == generation_.thermalise;
      const bool is_stopping = ranks.any(context.should_stop());
      const double patience = is_last ? seconds_worth_storing : seconds_between_stores;
      if (is_stopping || ranks.any(unstored.seconds() > patience)) {
        file.store({done, chain.links()});
        unstored = {};
      }
      if (is_stopping || silence.seconds() > seconds_between_lines) {
        report_thermalisation(done, context);
        silence = {};
      }
      if (is_stopping) throw StoppedEarly("stopped during thermalisation");
    }
    return chain.links();
  }

  void report_thermalisation(int done, const TaskContext& context) const {
    if (!context.lattice().communicator.is_leader()) return;
    log::info(fmt::format("chain {}: thermalising, {} of {} trajectories",
                          context.configuration().chain, done, generation_.thermalise));
  }

  /// Until a chain has begun, another field may take the start file's name.
  [[nodiscard]] std::string start_identity(const TaskContext& context) const {
    return context.lattice().communicator.broadcast_text(
        generation_.identity() + "\nfirst links = " +
        io::gauge_file_fingerprint(generation_.start_file, generation_.lattice));
  }

  [[nodiscard]] GaugeField first_links(const TaskContext& context) const {
    if (generation_.start == Generation::Start::file) {
      const std::filesystem::path& file = generation_.start_file;
      return periodic_links(io::read_gauge_file(file, context.lattice()).links, file,
                            context.lattice());
    }
    GaugeField links(context.lattice());
    if (generation_.start == Generation::Start::hot) {
      noise(0, context).draw_links(links);
    } else {
      set_unit_links(links);
    }
    return links;
  }

  Generation generation_;
  io::ResultDirectory directory_;
};

io::WriteOptions write_options(const Generation& generation,
                               const std::filesystem::path& directory) {
  io::WriteOptions options{.format = generation.format, .precision = generation.precision};
  options.scratch_directory = io::ResultDirectory(directory).scratch();
  options.metadata.ensemble_id = "modqcd";
  options.metadata.ensemble_label =
      fmt::format("{}_beta{}_seed{}",
                  hmc::gauge_action_names[static_cast<std::size_t>(generation.couplings.kind)],
                  generation.couplings.beta, generation.seed);
  options.metadata.file_xml = std::string(io::xml_declaration) +
                              io::xml_element("hmc", io::xml_escaped(generation.identity()));
  return options;
}

}  // namespace

void add_hmc_tasks(TaskGraph& tasks, const Generation& generation,
                   const std::filesystem::path& directory, bool may_be_skipped) {
  tasks.add(task_name, std::make_unique<HmcTask>(generation, directory), generation.identity());
  add_storing_gauge_task(tasks, {task_name}, write_options(generation, directory), may_be_skipped);
}

}  // namespace modqcd
