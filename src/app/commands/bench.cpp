#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "app/commands/bench.hpp"
#include "base/log.hpp"
#include "bench/meson_field_benchmark.hpp"
#include "bench/solver_benchmarks.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "run/node_resources.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd::app {
namespace {

/// An option whose values are those of an enumeration, by their names.
template <class Enum, class Target>
void add_choice(CLI::App& parser, const std::string& option, std::span<const std::string_view> all,
                Target& target, const std::string& help) {
  const std::vector<std::string> names(all.begin(), all.end());
  const auto store = [&target, names](const std::string& name) {
    target = static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
  };
  parser.add_option_function<std::string>(option, store, help)->check(CLI::IsMember(names));
}

template <class Target>
void add_precision(CLI::App& parser, Target& target, const std::string& help) {
  add_choice<SolverPrecision>(parser, "--precision", solver_precision_names, target, help);
}

template <class Benchmark, class Batch>
void add_solver_options(CLI::App& parser, Benchmark& benchmark, Batch& batch) {
  const CLI::Validator is_even(
      [](const std::string& n) { return std::stoi(n) % 2 == 0 ? "" : "must be even"; }, "");
  add_choice<bench::ActionKind>(parser, "--action", bench::action_names, benchmark.action,
                                "The quark's action; domain-wall by default");
  parser.add_option("--ls", benchmark.ls, "Extent of a domain-wall quark's fifth dimension")
      ->capture_default_str()
      ->transform(integer_from(2))
      ->check(CLI::Range(2, max_ls))
      ->check(is_even);
  parser.add_option("--batch", batch, "How many right-hand sides to work on at once")
      ->transform(integer_from(1))
      ->check(CLI::Range(1, max_batch));
  add_extents(parser, "--geom", benchmark.grid, "The process grid; also -geom");
}

void add_dirac_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::DiracBenchmark>();
  CLI::App& parser = *benchmarks.add_subcommand("dirac", "Time the even-odd normal operator");
  add_extents(parser, "--lattice", benchmark->lattice, "The extents")->required();
  add_precision(parser, benchmark->precision, "The operator's precision; single by default");
  add_solver_options(parser, *benchmark, benchmark->batch);
  parser.footer("Example:\n  modqcd bench dirac --lattice 16 16 16 16 --ls 12 --precision single");
  print_kernel_figures(parser, commands, [benchmark](const comm::Communicator& world) {
    return bench::run(*benchmark, world);
  });
}

void add_solve_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::SolveBenchmark>();
  CLI::App& parser = *benchmarks.add_subcommand("solve", "Time a propagator and its contractions");
  parser.add_option("--gauge", benchmark->gauge, "A gauge file")->required()->type_name("FILE");
  parser.add_option("--mass", benchmark->mass, "The quark's mass")->capture_default_str();
  parser.add_option("--tolerance", benchmark->settings.tolerance, "The true residual to reach")
      ->capture_default_str();
  parser.add_option("--columns", benchmark->columns, "Solve only so many of the 12 columns")
      ->transform(integer_from(1))
      ->check(CLI::Range(1, FermionField::site_components));
  parser.add_option("--wall-weight", benchmark->settings.wall_weight,
                    "Plain CG's wall weight; with 1, it iterates as other programs do");
  add_extents(parser, "--lattice", benchmark->lattice,
              "Repeat the gauge field to fill a lattice of these extents");
  add_precision(parser, benchmark->settings.precision,
                "The precision of the iterations; by default half, or single for BiCGStab");
  add_choice<SolverMethod>(parser, "--method", solver_method_names, benchmark->settings.method,
                           "By default plain CG, or BiCGStab without a fifth dimension");
  parser.add_option("--basis", benchmark->basis, "How many basis vectors the multigrid has")
      ->transform(integer_from(1));
  parser.add_option("--modes", benchmark->modes, "How many compressed modes the multigrid has")
      ->transform(integer_from(1));
  add_solver_options(parser, *benchmark, benchmark->settings.batch);
  parser.footer("Example:\n  modqcd bench solve --gauge lat.1000 --ls 12 --mass 0.05");
  print_kernel_figures(parser, commands, [benchmark](const comm::Communicator& world) {
    return bench::run(*benchmark, world);
  });
}

void add_meson_field_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::MesonFieldBenchmark>();
  CLI::App& parser = *benchmarks.add_subcommand(
      "fields", "Time all-to-all meson fields beside a plain matrix product");
  add_extents(parser, "--lattice", benchmark->lattice,
              "The extents; by default 8 8 8 4, or 32 32 32 4 on a GPU");
  add_extents(parser, "--geom", benchmark->grid, "The process grid; also -geom");
  add_count(parser, "--vectors", benchmark->vectors, "How many vectors each of the two blocks has");
  add_count(parser, "--gammas", benchmark->gammas, "Gamma matrices");
  parser.get_option("--vectors")->check(CLI::Range(1, 2048));
  parser.get_option("--gammas")->check(CLI::Range(1, 16));
  parser.footer("Example:\n  modqcd bench fields --lattice 32 32 32 8 --vectors 256");
  print_kernel_figures(parser, commands, [benchmark](const comm::Communicator& world) {
    return bench::run(*benchmark, world);
  });
}

}  // namespace

void add_count(CLI::App& parser, const std::string& name, int& count, const std::string& help) {
  parser.add_option(name, count, help)->capture_default_str()->transform(integer_from(1));
}

void print_figures(CLI::App& parser, const Commands& commands, const Measure& measure) {
  const CLI::Option* json =
      parser.add_flag("--json")->description("Print one JSON object instead of a table");
  parser.callback([commands, measure, json] {
    commands.action = [measure, as_json = json->count() > 0](const comm::Communicator& world) {
      const bench::Figures figures = measure(world);
      if (world.is_leader())
        log::info(as_json ? bench::as_json(figures) : bench::as_table(figures));
      return ExitStatus::done;
    };
  });
}

void print_kernel_figures(CLI::App& parser, const Commands& commands, const Measure& measure) {
  print_figures(parser, commands, [measure](const comm::Communicator& world) {
    const Runtime runtime(share_of_node(world));
    bench::Figures figures = measure(world);
    figures.insert(figures.begin(), {"back_end", runtime.description()});
    return figures;
  });
}

void add_bench_command(const Commands& commands) {
  CLI::App& benchmarks = *commands.parser.add_subcommand("bench", "Measure speed");
  benchmarks.require_subcommand(1);
  add_dirac_benchmark(benchmarks, commands);
  add_solve_benchmark(benchmarks, commands);
  add_meson_field_benchmark(benchmarks, commands);
  add_pipeline_benchmark(benchmarks, commands);
  add_schedule_benchmark(benchmarks, commands);
  add_stream_benchmark(benchmarks, commands);
  add_hmc_benchmark(benchmarks, commands);
  add_handover_benchmark(benchmarks, commands);
}

}  // namespace modqcd::app
