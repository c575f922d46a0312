#include "measurements/gauge/generation.hpp"
#include "io/chain_history.hpp"

#include <fmt/core.h>

namespace modqcd {

std::string Generation::identity() const {
  const std::string origin = start == Start::file   ? start_file.filename().string()
                             : start == Start::cold ? "cold"
                                                    : "hot";
  return fmt::format(
      "lattice = {}\naction = {}\nbeta = {}\nintegrator = {}\nlength = {}\nsteps = {}\nseed = {}\n"
      "start = {}\nthermalise = {}\nevery = {}\nformat = {}\nprecision = {}",
      to_string(lattice), hmc::gauge_action_names[static_cast<std::size_t>(couplings.kind)],
      couplings.beta, hmc::scheme_names[static_cast<std::size_t>(integrator.scheme)],
      integrator.length, integrator.steps, seed, origin, thermalise, every, io::name_of(format),
      precision);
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
