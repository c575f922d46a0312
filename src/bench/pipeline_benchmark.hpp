#pragma once

#include <filesystem>

#include "bench/figures.hpp"
#include "run/layout.hpp"

namespace modqcd::bench {

/// One job, three ways: streamed, all in the solver groups, and with propagators through files.
struct PipelineBenchmark {
  Coordinate lattice{8, 8, 8, 8};
  std::filesystem::path gauge;  ///< repeated to fill the lattice; by default unit links
  int ls = 8;
  double mass = 0.1;
  int configurations = 2;
  int sources = 3;
  /// Two pions on all pairs of noise sources, in place of all mesons on each point source.
  bool contracts_pairs = false;
  std::filesystem::path directory = ".";  ///< gets a folder of files for the time of the run
  LaunchOptions launch;
};

/// The largest difference between the complex numbers of two result files, over the largest one.
double deviation(const std::filesystem::path& file, const std::filesystem::path& reference);

/// Starts Kokkos itself. Without colours each rank is a group. Collective over the world.
Figures run(const PipelineBenchmark& benchmark, const comm::Communicator& world);

}  // namespace modqcd::bench
