#pragma once

#include <filesystem>
#include <optional>

#include "bench/figures.hpp"
#include "run/layout.hpp"

namespace modqcd::bench {

/// The kernels of molecular dynamics and of the flow, in double precision, with the forces checked.
struct HmcBenchmark {
  Coordinate lattice{16, 16, 16, 16};
  std::optional<Coordinate> grid;
};

/// Kokkos must be running. Collective.
Figures run(const HmcBenchmark& benchmark, const comm::Communicator& group);

/// One chain with the Wilson action, two ways: with the flow and the writing in a second group, and
/// all in the HMC group.
struct HandoverBenchmark {
  Coordinate lattice{8, 8, 8, 8};
  int configurations = 4;
  int every = 10;
  int flow_steps = 10;
  std::filesystem::path directory = ".";  ///< gets a folder of files for the time of the run
  LaunchOptions launch;
};

/// Starts Kokkos itself. Without colours each rank is a group. Collective over the world.
Figures run(const HandoverBenchmark& benchmark, const comm::Communicator& world);

}  // namespace modqcd::bench
