#include "measurements/gauge/hmc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "base/log.hpp"
#include "fields/field_records.hpp"
#include "hmc/sea/sea_actions.hpp"
#include "io/chain_history.hpp"
#include "io/fields/gauge_file.hpp"
#include "io/fingerprint.hpp"
#include "io/input_file.hpp"
#include "io/result_directory.hpp"
#include "io/text.hpp"
#include "measurements/gauge/chain_links.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/gauge/thermalisation.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

constexpr const char* hmc_task_name = "gauge/hmc";

/// Where a group left each of its chains.
struct ChainEnd {
  int trajectory;
  ChainState state;
};
using ChainEnds = std::map<int, ChainEnd>;

void report(const io::ChainHistory& rows, TaskContext& context) {
  constexpr double hopeless_delta_h = 5;
  const auto accepted = std::reduce(rows.accepted.begin(), rows.accepted.end());
  context.report_progress(fmt::format("{} of {} trajectories accepted, plaquette {:.6f}", accepted,
                                      rows.trajectories(), rows.plaquette.back()));
  const auto has_a_chance = [](double delta_h) { return delta_h < hopeless_delta_h; };
  // A trajectory that failed has had a warning of its own.
  const bool has_failed = rows.delta_h.back() == io::ChainHistory::infinity_in_transit;
  if (context.lattice().communicator.is_leader() && !has_failed &&
      std::ranges::none_of(rows.delta_h, has_a_chance)) {
    log::warning(
        fmt::format("{}: the chain is stuck, with a last ΔH of {:.3g}; raise hmc.thermalise, or "
                    "hmc.steps{}",
                    context.configuration().name, rows.delta_h.back(),
                    rows.terms.names.empty() ? " with hmc.integrator = \"omelyan4\"" : ""));
  }
  for (auto& [path, dataset] : rows.datasets()) context.append_rows(path, std::move(dataset));
}

std::size_t working_bytes(const Generation& generation, SiteIndex sites) {
  const hmc::Dynamics dynamics = generation.first_dynamics();
  const int components = hmc::MarkovChain::site_components(
      dynamics.integrator.scheme, !dynamics.ratios.empty(), generation.check_reversibility > 0);
  return field_bytes(components + GaugeField::site_components)(sites) +
         hmc::bytes_needed(generation.sea, dynamics.ratios, sites);
}

class HmcTask : public Task {
 public:
  HmcTask(Generation generation, const std::filesystem::path& directory)
      : generation_(std::move(generation)), directory_(directory) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::hmc,
            .outputs = {gauge_object()},
            .shares_outputs = true,
            .working_bytes = std::bind_front(working_bytes, generation_),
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
    RunningChain chain(generation_, start, context);
    for (int done = before; done < last; ++done) chain.advance(done + 1, rows);
    return chain.state();
  }

  /// Only the first step of a resumed chain reads a file.
  [[nodiscard]] ChainState state_after(int trajectory, TaskContext& context) const {
    if (trajectory == 0) return thermalised(generation_, directory_, context);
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
  tasks.add(hmc_task_name, std::make_unique<HmcTask>(generation, directory), generation.identity());
  add_storing_gauge_task(tasks, {hmc_task_name}, write_options(generation, directory),
                         may_be_skipped);
}

}  // namespace modqcd
