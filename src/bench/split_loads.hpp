#pragma once

#include <string>
#include <string_view>

#include "bench/pipeline_benchmark.hpp"

/// The jobs of the SplitBenchmark, as TOML without an output directory. Their paths are relative to
/// the benchmark's folder.
namespace modqcd::bench {

inline constexpr int trajectories_between_configurations = 5;

/// Generates quenched fields, of which the others read `ensemble/cfg.*.nersc`.
std::string ensemble_job(const PipelineBenchmark& size);

/// Stores the low modes that the load "sloppy" reads, in `modes/`.
std::string modes_job(const PipelineBenchmark& size, int modes);

/// `load` is one of load_names.
std::string load_job(std::string_view load, const PipelineBenchmark& size, int modes);

}  // namespace modqcd::bench
