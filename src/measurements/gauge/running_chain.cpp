#include "measurements/gauge/running_chain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "hmc/sea/sea_actions.hpp"
#include "io/input_file.hpp"

namespace modqcd {
namespace {

constexpr int most_failures = 5;
constexpr double seconds_between_lines = 30;

io::ChainHistory::Terms describe_terms(const hmc::Sea& sea, const hmc::Dynamics& dynamics) {
  const hmc::Integrator& integrator = dynamics.integrator;
  io::ChainHistory::Terms terms{.names = {"gauge"},
                                .flavours = {0},
                                .masses = {0, 0},
                                .levels = {integrator.levels.begin(), integrator.levels.end()},
                                .steps = {integrator.steps}};
  terms.steps.insert(terms.steps.end(), integrator.substeps.begin(), integrator.substeps.end());
  for (const hmc::Ratio& ratio : dynamics.ratios) {
    terms.names.push_back(sea.quarks[ratio.quark].name);
    terms.flavours.push_back(ratio.flavours);
    terms.masses.insert(terms.masses.end(), {ratio.mass, ratio.heavy_mass});
  }
  return terms;
}

}  // namespace

hmc::Noise noise_of(const Generation& generation, const TaskContext& context, int trajectory) {
  return {static_cast<std::uint64_t>(generation.seed), context.configuration().chain, trajectory};
}

RunningChain::RunningChain(const Generation& generation, const ChainState& start,
                           const TaskContext& context)
    : generation_(generation),
      context_(context),
      dynamics_(start.dynamics),
      failures_(start.failures) {
  build(start.links);
}

hmc::TrajectoryRecord RunningChain::thermalise(int number) {
  context_.stop_if_asked();
  const hmc::Noise noise = noise_of(generation_, context_, -number);
  const bool is_early = 2 * (number - 1) < generation_.thermalise;
  hmc::TrajectoryRecord record =
      is_early ? chain_->advance_unchecked(noise) : chain_->advance(noise);
  follow_up(record,
            fmt::format("trajectory {} of {} in thermalisation", number, generation_.thermalise));
  return record;
}

void RunningChain::advance(int number, io::ChainHistory& rows) {
  context_.stop_if_asked();
  const int interval = generation_.check_reversibility;
  const bool is_checked = interval > 0 && number % interval == 0;
  const hmc::TrajectoryRecord record =
      chain_->advance(noise_of(generation_, context_, number), is_checked);
  follow_up(record, fmt::format("trajectory {}", number));

  rows.plaquette.push_back(record.plaquette);
  rows.delta_h.push_back(std::min(record.delta_h, io::ChainHistory::infinity_in_transit));
  rows.accepted.push_back(record.is_accepted ? 1 : 0);
  rows.links.push_back(0);
  if (!record.terms.empty()) rows.terms = describe_terms(generation_.sea, dynamics_);
  for (const hmc::TermRecord& term : record.terms) {
    rows.force.push_back(term.force);
    rows.largest_force.push_back(term.largest_force);
    rows.iterations.push_back(term.iterations);
    rows.seconds.push_back(term.seconds);
  }

  if (interval == 0) return;
  constexpr double unchecked = io::ChainHistory::unchecked;
  const hmc::Reversal reversal = record.reversal.value_or(hmc::Reversal{unchecked, unchecked});
  rows.reversal_delta_h.push_back(reversal.delta_h);
  rows.reversal_links.push_back(reversal.links);
  if (is_checked && record.failure.empty() && !record.reversal) {
    say(log::warning, fmt::format("trajectory {} failed when it was run backwards", number));
  }
}

void RunningChain::set_dynamics(const hmc::Dynamics& dynamics) {
  if (dynamics == dynamics_) return;
  dynamics_ = dynamics;
  build(chain_->links());
}

void RunningChain::build(const GaugeField& links) {
  const GaugeField kept = links;  // NOLINT(performance-unnecessary-copy-initialization)
  chain_.reset();                 // before its successor takes memory
  chain_.emplace(
      kept,
      hmc::actions_of(generation_.couplings, generation_.sea, dynamics_.ratios, kept.lattice(),
                      [&context = context_] { context.stop_if_asked(); }),
      dynamics_.integrator);
}

void RunningChain::follow_up(const hmc::TrajectoryRecord& record, const std::string& trajectory) {
  failures_ = record.failure.empty() ? 0 : failures_ + 1;
  if (failures_ == 0) {
    if (silence_.seconds() < seconds_between_lines) return;
    say(log::info, fmt::format("{}: plaquette {:.6f}, ΔH {:.3g}, steps = {}", trajectory,
                               record.plaquette, record.delta_h, dynamics_.integrator.steps));
    silence_ = {};
    return;
  }
  if (failures_ >= most_failures) {
    throw Error(fmt::format(
        "chain {}: {} trajectories in a row have failed; in the last, {}; check hmc.beta, "
        "hmc.length and hmc.steps{}",
        context_.configuration().chain, failures_, record.failure,
        generation_.sea.quarks.empty()
            ? ""
            : ", the sea's masses and tolerances, and solver.max_iterations"));
  }
  say(log::warning, fmt::format("{} is rejected: {}", trajectory, record.failure));
  build(chain_->links());
}

void RunningChain::say(void (&to_log)(std::string_view), const std::string& text) const {
  if (!context_.lattice().communicator.is_leader()) return;
  to_log(fmt::format("chain {}: {}", context_.configuration().chain, text));
}

hmc::Dynamics recorded_dynamics(const Generation& generation, const std::filesystem::path& folder,
                                const comm::Communicator& ranks) {
  hmc::Dynamics dynamics = generation.first_dynamics();
  if (dynamics.ratios.empty()) return dynamics;
  std::vector<double> values = dynamics.tuned_values();
  ranks.agree([&] {
    if (!ranks.is_leader()) return;
    const auto terms = io::ChainHistory::read(folder).value_or(io::ChainHistory{}).terms;
    if (terms.names.size() != dynamics.ratios.size() + 1 ||
        terms.steps.size() != dynamics.integrator.substeps.size() + 1 ||
        std::ranges::min(terms.steps) < 1) {
      io::refuse(
          io::ChainHistory::path_in(folder),
          "it does not record the integrator's steps and the masses for this job's sea quarks");
    }
    values.assign(terms.steps.begin(), terms.steps.end());
    values.insert(values.end(), terms.masses.begin() + 2, terms.masses.end());  // after the gauge's
  });
  ranks.broadcast(std::as_writable_bytes(std::span(values)));
  dynamics.set_tuned_values(values.data());
  return dynamics;
}

}  // namespace modqcd
