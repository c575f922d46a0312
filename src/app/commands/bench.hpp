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

/// An option for a positive integer, whose present value is the default.
void add_count(CLI::App& parser, const std::string& name, int& count, const std::string& help);

using Measure = std::function<bench::Figures(const comm::Communicator& world)>;

/// Makes `parser` a benchmark: it gets --json, runs `measure` on all ranks and prints the leader's
/// figures.
void print_figures(CLI::App& parser, const Commands& commands, const Measure& measure);

/// The same for a benchmark that does not start Kokkos itself. The figures name the back end.
void print_kernel_figures(CLI::App& parser, const Commands& commands, const Measure& measure);

}  // namespace modqcd::app
