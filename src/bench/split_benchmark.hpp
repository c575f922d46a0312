#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "bench/figures.hpp"
#include "bench/pipeline_benchmark.hpp"

namespace modqcd::bench {

inline constexpr std::array<std::string_view, 5> load_names{"mesons", "store", "sloppy", "walls",
                                                            "nucleons"};

/// Whole jobs, timed from launch to exit: on one solver rank alone, and with CPU groups beside it.
struct SplitBenchmark {
  std::vector<std::string> loads;
  std::string solver_program;  ///< empty for this one, which always runs the CPU groups
  std::string launcher = "mpirun --bind-to none";
  int cpu_groups = 1;
  int cpu_group_size = 1;
  int modes = 32;  ///< of the load "sloppy"
  int repeats = 2;
};

/// `size` gives the lattice, the quark, the counts and the directory. It launches the jobs itself,
/// so MPI must not be running.
Figures run(const SplitBenchmark& benchmark, const PipelineBenchmark& size);

}  // namespace modqcd::bench
