#pragma once

#include <optional>

#include "bench/figures.hpp"

namespace modqcd::bench {

/// The meson fields of two blocks of vectors at one momentum, beside the machine's own product of
/// large square complex matrices. Both are in double precision.
struct MesonFieldBenchmark {
  std::optional<Coordinate> lattice;  ///< by default one that suits the back end
  int vectors = 256;
  int gammas = 16;
  std::optional<Coordinate> grid;
};

/// Kokkos must be running. Collective.
Figures run(const MesonFieldBenchmark& benchmark, const comm::Communicator& group);

}  // namespace modqcd::bench
