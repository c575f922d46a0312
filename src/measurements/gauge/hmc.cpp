#include "measurements/gauge/hmc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "fields/field_records.hpp"
#include "hmc/sea/sea_actions.hpp"
#include "hmc/sea/tuner.hpp"
#include "io/chain_history.hpp"
#include "io/fields/gauge_file.hpp"
#include "io/fingerprint.hpp"
#include "io/input_file.hpp"
#include "io/result_directory.hpp"
#include "io/text.hpp"
#include "kernels/gauge/gauge_observables.hpp"
#include "measurements/gauge/chain_links.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/gauge/running_chain.hpp"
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
  ChainState state;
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
                    "hmc.steps{}",
                    context.configuration().name, rows.delta_h.back(),
                    rows.terms.names.empty() ? " with hmc.integrator = \"omelyan4\"" : ""));
  }
  for (auto& [path, dataset] : rows.datasets()) context.append_rows(path, std::move(dataset));
}

void report_tuning(const hmc::Dynamics& dynamics, const TaskContext& context) {
  if (dynamics.ratios.empty() || !context.lattice().communicator.is_leader()) return;
  std::string masses;
  for (const hmc::Ratio& ratio : dynamics.ratios) {
    masses += fmt::format(" {}/{}", ratio.mass, ratio.heavy_mass);
  }
  log::info(fmt::format("chain {}: going on with {} steps, substeps [{}] and the mass ratios{}",
                        context.configuration().chain, dynamics.integrator.steps,
                        fmt::join(dynamics.integrator.substeps, ", "), masses));
}

class HmcTask : public Task {
 public:
  HmcTask(Generation generation, const std::filesystem::path& directory)
      : generation_(std::move(generation)), directory_(directory) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::hmc,
            .outputs = {gauge_object()},
            .shares_outputs = true,
            .working_bytes = [this](SiteIndex sites) { return working_bytes(sites); },
            .counted_as = "handovers",
            .runs_in_sequence = true};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }

  void run(int /*index*/, TaskContext& context) const override {
    const Configuration& wanted = context.configuration();
    io::ChainHistory rows;
    ChainState state = lacks_only_its_end(context) ? state_after(wanted.trajectory, context)
                                                   : generate(rows, context);
    if (const int end = generation_.end_of_step(wanted); end > wanted.trajectory) {
      evolve(state, wanted.trajectory, end, rows, context);
    }
    context.set_output(0, state.links);
    context.kept<ChainEnds>().insert_or_assign(wanted.chain,
                                               ChainEnd{wanted.trajectory, std::move(state)});
    report(rows, context);
  }

 private:
  [[nodiscard]] std::size_t working_bytes(SiteIndex sites) const {
    const hmc::Dynamics dynamics = generation_.first_dynamics();
    const int components = hmc::MarkovChain::site_components(
        dynamics.integrator.scheme, !dynamics.ratios.empty(), generation_.check_reversibility > 0);
    return field_bytes(components + GaugeField::site_components)(sites) +
           hmc::bytes_needed(generation_.sea, dynamics.ratios, sites);
  }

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

  ChainState generate(io::ChainHistory& rows, TaskContext& context) const {
    const int last = context.configuration().trajectory;
    const int before = last - generation_.every;
    ChainState state = evolve(state_after(before, context), before, last, rows, context);
    const GaugeField& links = state.links;
    // The chain and the measurements go on from what the file will hold, as a resumed job must.
    if (generation_.precision == 32) round_to_single(links);
    links.exchange_halo();
    rows.links.back() =
        static_cast<std::int64_t>(io::links_checksum(to_records(links), links.lattice()));
    return state;
  }

  ChainState evolve(const ChainState& start, int before, int last, io::ChainHistory& rows,
                    const TaskContext& context) const {
    RunningChain chain(generation_, context.configuration().chain, start);
    for (int done = before; done < last; ++done) {
      context.stop_if_asked();
      chain.advance(done + 1, rows);
    }
    return chain.state();
  }

  /// Only the first step of a resumed chain reads a file.
  [[nodiscard]] ChainState state_after(int trajectory, TaskContext& context) const {
    if (trajectory == 0) return thermalised(context);
    const Configuration& next = context.configuration();
    const ChainEnds& ends = context.kept<ChainEnds>();
    if (const auto end = ends.find(next.chain);
        end != ends.end() && end->second.trajectory == trajectory) {
      return end->second.state;
    }
    const std::filesystem::path folder = next.gauge_file.parent_path();
    const hmc::Dynamics dynamics =
        recorded_dynamics(generation_, folder, context.lattice().communicator);
    try {
      const auto file = folder / generation_.file_name(trajectory);
      return {periodic_links(read_chain_links(file, trajectory, context.lattice()).links, file,
                             context.lattice()),
              dynamics};
    } catch (const InputError& error) {
      throw InputError(
          fmt::format("cannot continue the chain to {}: {}; restore that file, or delete it and "
                      "its results to have it made again",
                      next.name, error.what()));
    }
  }

  /// Goes on from where an earlier run was stopped or killed.
  [[nodiscard]] ChainState thermalised(const TaskContext& context) const {
    constexpr double seconds_between_stores = 600;
    constexpr double seconds_worth_storing = 1;
    const ThermalisationFile file(directory_, context.configuration(), start_identity(context));
    const bool has_sea = !generation_.sea.quarks.empty();
    hmc::Tuner tuner(generation_.sea, generation_.first_dynamics(), generation_.lattice,
                     generation_.thermalise);
    auto earlier = file.load(context.lattice());
    if (earlier && has_sea && !tuner.restore(earlier->tuning)) earlier.reset();
    RunningChain chain(generation_, context.configuration().chain,
                       {earlier ? earlier->links : first_links(context), tuner.dynamics()});
    const comm::Communicator& ranks = context.lattice().communicator;
    Stopwatch unstored;
    Stopwatch silence;
    for (int done = earlier ? earlier->trajectories : 0; done < generation_.thermalise;) {
      const int steps = tuner.dynamics().integrator.steps;
      const hmc::TrajectoryRecord record = chain.thermalise(++done);
      if (has_sea) tuner.observe(done, record);
      chain.set_dynamics(tuner.dynamics());
      const bool is_last = done == generation_.thermalise;
      const bool is_stopping = ranks.any(context.should_stop());
      const double patience = is_last ? seconds_worth_storing : seconds_between_stores;
      if (is_stopping || ranks.any(unstored.seconds() > patience)) {
        file.store({done, chain.state().links, has_sea ? tuner.state() : std::vector<double>{}});
        unstored = {};
      }
      if (is_stopping || silence.seconds() > seconds_between_lines) {
        report_thermalisation(done, steps, record, context);
        silence = {};
      }
      if (is_stopping) throw StoppedEarly("stopped during thermalisation");
    }
    report_tuning(tuner.dynamics(), context);
    return chain.state();
  }

  void report_thermalisation(int done, int steps, const hmc::TrajectoryRecord& record,
                             const TaskContext& context) const {
    if (!context.lattice().communicator.is_leader()) return;
    log::info(fmt::format(
        "chain {}: thermalising, {} of {} trajectories, plaquette {:.6f}, ΔH {:.3g} in {} steps",
        context.configuration().chain, done, generation_.thermalise, record.plaquette,
        record.delta_h, steps));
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
      hmc::Noise{static_cast<std::uint64_t>(generation_.seed), context.configuration().chain}
          .draw_links(links);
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
  options.metadata.ensemble_label = generation.label();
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
