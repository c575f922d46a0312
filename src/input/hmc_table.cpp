#include "input/hmc_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/parameter.hpp"
#include "input/gauge_table.hpp"
#include "input/sea_table.hpp"
#include "io/chain_history.hpp"
#include "io/file_survey.hpp"

namespace modqcd::input {
namespace {

constexpr double loosest_exact_tolerance = 1e-6;

constexpr int most_trajectories = 100000000;
constexpr int most_configurations = 1000000;
constexpr int usual_thermalisation = 50;
constexpr int most_levels = 8;

/// `names` are in the order of the enumeration.
template <class Enum, std::size_t Count>
Enum choose(const Parameter& value, const std::array<std::string_view, Count>& names) {
  return static_cast<Enum>(value.choice({names.begin(), names.end()}));
}

hmc::Integrator read_scheme_and_length(const Parameter& table, hmc::Scheme usual) {
  hmc::Integrator integrator{usual};
  if (const Parameter* scheme = table.find("integrator")) {
    integrator.scheme = choose<hmc::Scheme>(*scheme, hmc::scheme_names);
  }
  if (const Parameter* length = table.find("length")) integrator.length = length->positive_real();
  return integrator;
}

void check_usual_steps(const Parameter& table, int steps, const Generation& generation) {
  if (steps < hmc::most_usual_steps) return;
  table.refuse(fmt::format(
      "has beta = {} and length = {}, which would take {} steps or more in each trajectory",
      generation.couplings.beta, generation.integrator.length, steps));
}

void read_quenched_dynamics(const Parameter& table, Generation& generation,
                            std::vector<std::string>& notes) {
  for (const char* key : {"substeps", "force_tolerance", "action_tolerance"}) {
    if (const Parameter* value = table.find(key)) value->refuse("needs quarks in hmc.sea");
  }
  const Parameter* steps = table.find("steps");
  hmc::Integrator& integrator = generation.integrator;
  // Fourth order is cheaper, but whoever counts Omelyan steps usually means those of second order.
  integrator = read_scheme_and_length(
      table, steps != nullptr ? hmc::Scheme::omelyan2 : hmc::Scheme::omelyan4);
  const int usual = hmc::usual_steps(integrator.scheme, integrator.length, generation.couplings,
                                     generation.lattice);
  if (steps == nullptr) check_usual_steps(table, usual, generation);
  integrator.steps = steps != nullptr ? steps->integer(1) : usual;
  if (steps != nullptr && table.find("integrator") == nullptr) {
    notes.push_back(
        steps->describe(fmt::format("counts steps of \"omelyan2\", and about {} such steps suit "
                                    "this job; the cheaper integrator is the default only without "
                                    "hmc.steps, so to use it, add integrator = \"omelyan4\"",
                                    usual)));
  }
}

void read_sea_dynamics(const Parameter& table, const Parameter& job, Generation& generation) {
  hmc::Integrator& integrator = generation.integrator;
  hmc::Sea& sea = generation.sea;
  integrator = read_scheme_and_length(table, hmc::Scheme::force_gradient);
  const int gauge_steps = hmc::usual_steps(integrator.scheme, integrator.length,
                                           generation.couplings, generation.lattice);
  if (const Parameter* substeps = table.find("substeps")) {
    for (const Parameter* item : items_of(*substeps))
      integrator.substeps.push_back(item->integer(1));
    if (std::ssize(integrator.substeps) >= most_levels) {
      substeps->refuse(fmt::format("would make more than {} levels", most_levels));
    }
    sea = read_sea(table, job, static_cast<int>(integrator.substeps.size()));
  } else {
    sea = read_sea(table, job, most_levels - 2);
    int last_level = 0;
    for (const auto& quark : sea.quarks) {
      last_level = std::max(last_level, std::ranges::max(quark.levels));
    }
    integrator.substeps.assign(last_level + 1, 1);
    // Gauge steps are cheap, so they get enough to leave nearly all of ΔH to the quarks.
    sea.gauge_steps = gauge_steps * 4 / hmc::order_of(integrator.scheme) * 3 / 2;
  }

  const Parameter* steps = table.find("steps");
  sea.tunes_steps = steps == nullptr;
  int usual = hmc::usual_steps(generation.first_dynamics(), generation.lattice);
  if (integrator.substeps.empty()) usual = std::max(usual, gauge_steps);
  if (steps == nullptr) check_usual_steps(table, std::max(usual, gauge_steps), generation);
  hmc::set_steps(sea, steps != nullptr ? steps->integer(1) : usual, integrator);
}

int count_begun_chains(const std::filesystem::path& directory) {
  const auto look = [&] {
    const std::vector<std::filesystem::path> folders = io::begun_chains(directory);
    return io::surveyed::Texts(folders.begin(), folders.end());
  };
  return static_cast<int>(io::surveyed::texts("begun chains", directory, look).size());
}

void check_start_file(const Parameter& start, const Coordinate& lattice) {
  if (!io::surveyed::is_there(start.text())) {
    start.refuse(fmt::format(R"(must be "cold", "hot" or a gauge file, and there is no file '{}')",
                             start.text()));
  }
  const Coordinate found = io::surveyed::field_header(start.text(), {.lattice = lattice}).lattice;
  if (found != lattice) {
    start.refuse(fmt::format("has a {} lattice, but hmc.lattice says {}", to_string(found),
                             to_string(lattice)));
  }
}

void read_start(const Parameter& table, Generation& generation) {
  const Parameter* start = table.find("start");
  if (start == nullptr || start->text() == "cold") {
    generation.start = Generation::Start::cold;
  } else if (start->text() == "hot") {
    generation.start = Generation::Start::hot;
  } else {
    generation.start = Generation::Start::file;
    generation.start_file = read_path(*start);
    // A chain that is under way does not need the file any more.
    if (generation.begun_chains == 0) check_start_file(*start, generation.lattice);
  }
  if (const Parameter* thermalise = table.find("thermalise")) {
    generation.thermalise = thermalise->integer(0, most_trajectories);
  } else if (generation.start != Generation::Start::file) {
    generation.thermalise = usual_thermalisation;
  }
}

void read_intervals(const Parameter& table, Generation& generation,
                    std::vector<std::string>& notes) {
  const Parameter& trajectories = table.at("trajectories");
  const Parameter& every = table.at("every");
  generation.trajectories = trajectories.integer(1, most_trajectories);
  generation.every = every.integer(1);
  if (generation.every > generation.trajectories) {
    every.refuse("is more than hmc.trajectories, so no configuration would be stored");
  }
  if (generation.trajectories / generation.every > most_configurations) {
    every.refuse(fmt::format("would give more than {} configurations", most_configurations));
  }
  if (const int rest = generation.trajectories % generation.every; rest != 0) {
    notes.push_back(trajectories.describe(fmt::format(
        "is not a multiple of hmc.every, so the last configuration stored is that of trajectory {}",
        generation.trajectories - rest)));
  }
}

void read_format(const Parameter& table, Generation& generation) {
  if (const Parameter* format = table.find("format")) {
    generation.format = choose<io::FileFormat>(*format, io::format_names);
  }
  generation.precision = io::has_precision(generation.format, 64) ? 64 : 32;
  if (const Parameter* precision = table.find("precision")) {
    generation.precision = precision->integer();
    if (!io::has_precision(generation.format, generation.precision)) {
      precision->refuse(fmt::format("is {}, but the {} format has no such precision",
                                    generation.precision, io::name_of(generation.format)));
    }
  }
}

}  // namespace

Generation read_generation(const Parameter& job, const std::filesystem::path& directory,
                           std::vector<std::string>& notes) {
  const Parameter& table = job.at("hmc");
  table.allow_only({"lattice", "action", "beta", "seed", "trajectories", "every", "start",
                    "thermalise", "integrator", "length", "steps", "format", "precision", "sea",
                    "substeps", "force_tolerance", "action_tolerance", "check_reversibility"});
  Generation generation;
  generation.begun_chains = count_begun_chains(directory);
  generation.lattice = read_lattice(table.at("lattice"));
  generation.couplings = {choose<hmc::GaugeActionKind>(table.at("action"), hmc::gauge_action_names),
                          table.at("beta").real()};
  if (generation.couplings.beta < 0) table.at("beta").refuse("must not be negative");
  generation.seed = table.at("seed").integer(0);
  if (const Parameter* sea = table.find("sea"); sea != nullptr && !items_of(*sea).empty()) {
    read_sea_dynamics(table, job, generation);
    if (generation.sea.action_tolerance > loosest_exact_tolerance) {
      notes.push_back(table.at("action_tolerance")
                          .describe("is so loose that the Metropolis step may bias the ensemble"));
    }
  } else {
    read_quenched_dynamics(table, generation, notes);
  }
  if (const Parameter* interval = table.find("check_reversibility")) {
    generation.check_reversibility = interval->integer(0);
  }
  read_intervals(table, generation, notes);
  read_start(table, generation);
  read_format(table, generation);
  return generation;
}

}  // namespace modqcd::input
