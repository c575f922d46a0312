#include "measurements/gauge/generation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/chain_history.hpp"

namespace modqcd {
namespace {

/// One value if all are the same.
std::string per_slice(const std::vector<double>& values) {
  return std::ranges::count(values, values.front()) == std::ssize(values)
             ? fmt::to_string(values.front())
             : fmt::format("[{}]", fmt::join(values, ","));
}

/// Leaves out the quark's name, which does not affect the chain.
std::string identity_of(const hmc::SeaQuark& quark) {
  const QuarkAction& action = quark.action;
  std::vector<std::string> phases;
  for (const std::complex<double> phase : action.boundary) {
    // A twist's last digits depend on the maths library.
    phases.push_back(phase.imag() == 0 ? fmt::to_string(phase.real())
                                       : fmt::format("exp({:.10g}i)", std::arg(phase)));
  }
  return fmt::format(
      "flavours {}, mass {}, m5 {}, ls {}, b {}, c {}{}, boundary [{}], hasenbusch {}, level [{}]",
      quark.flavours, action.mass, action.m5, action.ls(), per_slice(action.b), per_slice(action.c),
      action.is_complex() ? ", imaginary parts " + per_slice(action.imaginary_parts) : "",
      fmt::join(phases, ","),
      quark.hasenbusch ? fmt::format("[{}]", fmt::join(*quark.hasenbusch, ",")) : "tuned",
      fmt::join(quark.levels, ","));
}

std::string identity_of(const hmc::Sea& sea, const hmc::Integrator& integrator) {
  if (sea.quarks.empty()) return {};
  std::string text;
  for (std::size_t i = 0; i < sea.quarks.size(); ++i) {
    text += fmt::format("\nsea[{}] = {}", i, identity_of(sea.quarks[i]));
  }
  return text + fmt::format("\nsubsteps = {}\nforce_tolerance = {}\naction_tolerance = {}",
                            sea.gauge_steps
                                ? "tuned"
                                : fmt::format("[{}]", fmt::join(integrator.substeps, ",")),
                            sea.force_tolerance, sea.action_tolerance);
}

}  // namespace

std::string Generation::identity() const {
  const std::string origin = start == Start::file   ? start_file.filename().string()
                             : start == Start::cold ? "cold"
                                                    : "hot";
  return fmt::format(
      "lattice = {}\naction = {}\nbeta = {}\nintegrator = {}\nlength = {}\nsteps = {}\nseed = {}\n"
      "start = {}\nthermalise = {}\nevery = {}\nformat = {}\nprecision = {}{}",
      to_string(lattice), hmc::gauge_action_names[static_cast<std::size_t>(couplings.kind)],
      couplings.beta, hmc::scheme_names[static_cast<std::size_t>(integrator.scheme)],
      integrator.length, sea.tunes_steps ? "tuned" : std::to_string(integrator.steps), seed, origin,
      thermalise, every, io::name_of(format), precision, identity_of(sea, integrator));
}

std::string Generation::label() const {
  std::string text =
      fmt::format("{}_beta{}", hmc::gauge_action_names[static_cast<std::size_t>(couplings.kind)],
                  couplings.beta);
  for (const hmc::SeaQuark& quark : sea.quarks) {
    const QuarkAction& action = quark.action;
    text += fmt::format("_Nf{}_m{}_M{}_Ls{}_", quark.flavours, action.mass, action.m5, action.ls());
    text += action.has_constant_coefficients() ? fmt::format("b{}_c{}", action.b[0], action.c[0])
                                               : "zmoebius";
  }
  return fmt::format("{}_seed{}", text, seed);
}

std::string Generation::file_name(int trajectory) const {
  return fmt::format("cfg.{}.{}", trajectory, io::name_of(format));
}

// The random keys are those that a [gauge] table would give the same files.
Ensemble Generation::ensemble(const std::filesystem::path& directory, int chains) const {
  Ensemble made{lattice, {}, chains};
  for (int number = 1; number <= trajectories / every; ++number) {
    const int trajectory = number * every;
    for (int chain = 0; chain < chains; ++chain) {
      const std::string folder = chains > 1 ? io::chain_name(chain) + "/" : "";
      const std::string name = folder + file_name(trajectory);
      const std::string key = chains > 1 ? folder + std::to_string(trajectory) : name;
      made.configurations.push_back({name, directory / name, key, chain, trajectory});
    }
  }
  return made;
}

}  // namespace modqcd
