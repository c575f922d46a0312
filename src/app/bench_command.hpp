#pragma once

#include "app/command.hpp"
#include "bench/figures.hpp"

namespace modqcd::app {

void add_bench_command(const Commands& commands);
void add_hmc_benchmark(CLI::App& benchmarks, const Commands& commands);
void add_handover_benchmark(CLI::App& benchmarks, const Commands& commands);
void add_schedule_benchmark(CLI::App& benchmarks, const Commands& commands);
void add_pipeline_benchmark(CLI::App& benchmarks, const Commands& commands);
void add_stream_benchmark(CLI::App& benchmarks, const Commands& commands);

/// Makes `parser` a benchmark: it gets --json, runs `measure` on all ranks and prints the leader's
/// figures.
void print_figures(CLI::App& parser, const Commands& commands,
                   const std::function<bench::Figures(const comm::Communicator& world)>& measure);

}  // namespace modqcd::app
