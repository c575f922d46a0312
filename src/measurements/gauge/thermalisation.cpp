#include "measurements/gauge/thermalisation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "hmc/sea/tuner.hpp"
#include "io/fingerprint.hpp"
#include "measurements/gauge/chain_links.hpp"
#include "measurements/gauge/thermalisation_file.hpp"

namespace modqcd {
namespace {

constexpr double seconds_between_stores = 600;
constexpr double seconds_worth_storing = 1;

/// Includes the start file's fingerprint, since the file may be replaced before the chain has
/// begun.
std::string start_identity(const Generation& generation, const comm::Communicator& ranks) {
  return ranks.broadcast_text(
      generation.identity() +
      "\nfirst links = " + io::gauge_file_fingerprint(generation.start_file, generation.lattice));
}

GaugeField first_links(const Generation& generation, const TaskContext& context) {
  const Lattice& lattice = context.lattice();
  if (generation.start == Generation::Start::file) {
    const std::filesystem::path& file = generation.start_file;
    return periodic_links(io::read_gauge_file(file, lattice).links, file, lattice);
  }
  GaugeField links(lattice);
  if (generation.start == Generation::Start::hot) {
    noise_of(generation, context, 0).draw_links(links);
  } else {
    set_unit_links(links);
  }
  return links;
}

std::string describe(const hmc::Dynamics& dynamics) {
  std::string masses;
  for (const hmc::Ratio& ratio : dynamics.ratios) {
    masses += fmt::format(" {}/{}", ratio.mass, ratio.heavy_mass);
  }
  return fmt::format("steps = {}, substeps = [{}] and the mass ratios{}", dynamics.integrator.steps,
                     fmt::join(dynamics.integrator.substeps, ", "), masses);
}

}  // namespace

ChainState thermalised(const Generation& generation, const io::ResultDirectory& directory,
                       const TaskContext& context) {
  const comm::Communicator& ranks = context.lattice().communicator;
  const ThermalisationFile file(directory, context.configuration(),
                                start_identity(generation, ranks));
  const bool has_sea = !generation.sea.quarks.empty();
  hmc::Tuner tuner(generation.sea, generation.first_dynamics(), generation.lattice,
                   generation.thermalise);
  auto earlier = file.load(context.lattice());
  if (earlier && has_sea && !tuner.restore(earlier->tuning)) earlier.reset();
  RunningChain chain(
      generation, {earlier ? earlier->links : first_links(generation, context), tuner.dynamics()},
      context);

  int done = earlier ? earlier->trajectories : 0;
  Stopwatch unstored;
  const auto store = [&] {
    file.store({done, chain.state().links, has_sea ? tuner.state() : std::vector<double>{}});
    unstored = {};
  };
  try {
    while (done < generation.thermalise) {
      const hmc::TrajectoryRecord record = chain.thermalise(done + 1);
      ++done;
      if (has_sea && record.has_moved) tuner.observe(done, record);
      chain.set_dynamics(tuner.dynamics());
      const bool is_last = done == generation.thermalise;
      if (ranks.any(unstored.seconds() >
                    (is_last ? seconds_worth_storing : seconds_between_stores))) {
        store();
      }
    }
  } catch (const StoppedEarly&) {
    if (done == 0) throw;
    store();
    chain.say(log::info, fmt::format("stopped thermalising, {} of {} trajectories are kept", done,
                                     generation.thermalise));
    throw;
  }
  if (has_sea) chain.say(log::info, "going on with " + describe(tuner.dynamics()));
  return chain.state();
}

}  // namespace modqcd
