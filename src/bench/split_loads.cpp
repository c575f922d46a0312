#include "bench/split_loads.hpp"

#include <fmt/format.h>

#include <map>

namespace modqcd::bench {
namespace {

std::string gauge_and_quark(const PipelineBenchmark& size) {
  return fmt::format(R"(gauge.files = ["ensemble/cfg.*.nersc"]
[quark.q]
mass = {}
m5 = 1.8
ls = {}
b = 1.5
c = 0.5
)",
                     size.mass, size.ls);
}

/// Each goes on from the quark's table.
const std::map<std::string_view, std::string_view> loads{
    {"mesons", R"([source]
s = {{type = "point", positions = {{random = {sources}, seed = 1}}}}
[measure]
load = {{type = "meson", source = "s", quarks = ["q", "q"], gammas = "all", momenta.up_to = 4}}
)"},
    {"store", R"([source]
s = {{type = "point", positions = {{random = {sources}, seed = 1}}}}
[measure]
load = {{type = "meson", source = "s", quarks = ["q", "q"]}}
stored = {{type = "store", source = "s", quark = "q"}}
)"},
    {"sloppy", R"(low_modes = {{count = {modes}, directory = "modes"}}
[source]
s = {{type = "point", positions = {{random = {sources}, seed = 1}}}}
[measure]
load = {{type = "meson", source = "s", quarks = ["q", "q"], ama = {{tolerance = 1e-4, exact = 1}}}}
)"},
    {"walls", R"([source]
s = {{type = "wall", times.grid = {sources}, gauge_fix = "coulomb"}}
[measure]
load = {{type = "meson", source = "s", quarks = ["q", "q"], sink = "wall", gauge_fix = "coulomb"}}
)"},
    {"nucleons", R"([smearing.shell]
width = 3.0
steps = 30
links = {{type = "stout", rho = 0.1, steps = 3, spatial = true}}
[source]
s = {{type = "point", positions = {{random = {sources}, seed = 1}}, smear = "shell"}}
[measure.load]
type = "two_nucleon"
source = "s"
quarks = ["q", "q"]
sink_smear = "shell"
momenta.up_to = 4
)"}};

}  // namespace

std::string ensemble_job(const PipelineBenchmark& size) {
  constexpr int every = trajectories_between_configurations;
  return fmt::format(R"([hmc]
lattice = [{}]
action = "wilson"
beta = 6.0
seed = 1
trajectories = {}
every = {}
)",
                     to_string(size.lattice, ", "), every * size.configurations, every);
}

std::string modes_job(const PipelineBenchmark& size, int modes) {
  return gauge_and_quark(size) + fmt::format(R"([measure]
modes = {{type = "eigenvalues", quark = "q", count = {}, directory = "modes"}}
)",
                                             modes);
}

std::string load_job(std::string_view load, const PipelineBenchmark& size, int modes) {
  return gauge_and_quark(size) + fmt::format(fmt::runtime(loads.at(load)),
                                             fmt::arg("sources", size.sources),
                                             fmt::arg("modes", modes));
}

}  // namespace modqcd::bench
