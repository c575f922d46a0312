#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "bench/copy_bandwidth.hpp"
#include "bench/sample_fields.hpp"
#include "bench/solver_benchmarks.hpp"
#include "fields/back_end/peak_memory.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/columns.hpp"
#include "io/fields/gauge_file.hpp"
#include "kernels/contractions/baryon.hpp"
#include "kernels/contractions/meson.hpp"
#include "kernels/contractions/two_baryons.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"
#include "solvers/krylov.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd::bench {
namespace {

/// The 33 with n² ≤ 4.
Projection low_momenta() {
  Projection projection{.momenta = {}};
  for (int i = 0; i < 5 * 5 * 5; ++i) {
    const Momentum n{i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2};
    if (n[0] * n[0] + n[1] * n[1] + n[2] * n[2] <= 4) projection.momenta.push_back(n);
  }
  return projection;
}

/// All 256 gamma pairs.
double time_contractions(const PropagatorField& propagator) {
  std::vector<GammaPair> pairs;
  for (int sink = 0; sink < numbered_gammas; ++sink) {
    for (int source = 0; source < numbered_gammas; ++source) {
      pairs.push_back({numbered_gamma(sink), numbered_gamma(source)});
    }
  }
  const Projection projection = low_momenta();
  return median_seconds(propagator.lattice().communicator, 0,
                        [&] { meson_correlators(propagator, propagator, pairs, projection); });
}

/// Both parities.
double time_nucleon(const PropagatorField& propagator) {
  const BaryonOperator nucleon{{{1, {0, 1, 0}}}};
  const auto terms = baryon_terms(nucleon, {SpinProjector::parity(1), SpinProjector::parity(-1)});
  const std::vector quarks{propagator, propagator};
  const Projection projection = low_momenta();
  return median_seconds(propagator.lattice().communicator, 0,
                        [&] { baryon_correlators(quarks, terms, projection); });
}

/// The singlet and the triplet.
double time_two_nucleons(const PropagatorField& propagator) {
  const TwoBaryons pair = TwoBaryons::proton_and_neutron();
  const std::vector quarks{propagator, propagator};
  const Projection projection = low_momenta();
  return median_seconds(propagator.lattice().communicator, 0,
                        [&] { std::ignore = pair.correlators(quarks, projection); });
}

CompressionOutcome set_up_multigrid(const SolveBenchmark& benchmark, const GaugeField& links,
                                    const QuarkAction& action) {
  const Coordinate& lattice = links.lattice().extents();
  CompressionSettings settings = CompressionSettings::for_lattice(lattice);
  const auto at_most = [](int limit, std::optional<int> given, int usual, std::string_view option) {
    if (given > limit) throw InputError(fmt::format("{} must be at most {} here", option, limit));
    return given.value_or(std::min(usual, limit));
  };
  settings.basis =
      at_most(settings.largest_basis(action.ls()), benchmark.basis, settings.basis, "--basis");
  settings.count =
      at_most(settings.most_modes(lattice), benchmark.modes, settings.count, "--modes");
  DomainWallOperator d(links, action);
  NormalOperator n(d.reduced());
  Checkpoint none;
  return compressed_low_modes(n, settings, none);
}

}  // namespace

Figures run(const SolveBenchmark& benchmark, const comm::Communicator& group) {
  const Coordinate extents =
      benchmark.lattice.value_or(io::probe_gauge_file(benchmark.gauge, group).lattice);
  const Lattice lattice{group, even_decomposition(extents, group.size(), benchmark.grid)};
  const double bandwidth = copy_bandwidth(group);
  const GaugeField links = repeated_links(benchmark.gauge, lattice);
  const PropagatorField propagator(lattice);
  SolveRequest request{
      benchmark.columns,
      [](int column, const FermionField& source) { set_point_source(source, {}, column); },
      [&](int column, const FermionField& quark) { store_column(propagator, column, quark); }};

  const QuarkAction action = benchmark_action(benchmark.action, benchmark.ls, benchmark.mass);
  const SolverSettings settings = with_method_for(action, benchmark.settings);
  const SolverMethod method = *settings.method;
  if (method == SolverMethod::multigrid && action.is_wilson) {
    throw InputError("the multigrid is for domain-wall quarks");
  }
  if (method != SolverMethod::multigrid && (benchmark.basis || benchmark.modes)) {
    throw InputError("--basis and --modes need --method multigrid");
  }
  const PeakMemory memory;
  const Stopwatch set_up;
  std::optional<PropagatorSolver> solver(std::in_place, links, action, benchmark.settings);
  std::optional<CompressionOutcome> multigrid;
  if (method == SolverMethod::multigrid) {
    multigrid = set_up_multigrid(benchmark, links, action);
    request.compressed_modes = &multigrid->modes;
  }
  wait_for_kernels();
  const double set_up_seconds = group.max(set_up.seconds());
  const Stopwatch solve;
  const SolveReport report = solver->solve(request);
  const double seconds = group.max(solve.seconds());
  const double bytes = solver->bytes_per_iteration() * group.size();
  const double peak_bytes = group.max(static_cast<double>(memory.bytes()));
  const std::int64_t set_up_applications = multigrid ? multigrid->applications : 0;
  solver.reset();
  multigrid.reset();

  double iterations = 0;
  double residual = 0;
  for (const SolveRecord& record : report.columns) {
    iterations += record.iterations;
    residual = std::max(residual, record.true_residual);
  }
  const double per_iteration = seconds / std::max(iterations, 1.0);
  const double per_propagator = seconds * propagator_columns / benchmark.columns;
  const double contraction = time_contractions(propagator);
  const double nucleon = time_nucleon(propagator);
  const double two_nucleons = time_two_nucleons(propagator);
  return {{"lattice", extents},
          {"action", std::string(action_names[static_cast<int>(benchmark.action)])},
          {"ls", action.ls()},
          {"mass", benchmark.mass},
          {"method", std::string(name_of(method))},
          {"precision", std::string(name_of(inner_precision(settings)))},
          {"grid", lattice.decomposition.grid},
          {"columns", benchmark.columns},
          {"seconds_per_propagator", per_propagator},
          {"seconds_per_iteration", per_iteration},
          {"iterations", iterations / benchmark.columns},
          {"applications", iterations / benchmark.columns *
                               KrylovInverter::applications_per_iteration(benchmark.settings)},
          {"true_residual", residual},
          {"seconds_to_set_up", set_up_seconds},
          {"applications_to_set_up", static_cast<double>(set_up_applications)},
          {"peak_device_bytes", peak_bytes},
          {"bytes_per_iteration", bytes},
          {"copy_bytes_per_second", bandwidth},
          {"fraction_of_copy_bandwidth", bytes / per_iteration / bandwidth},
          {"seconds_per_contraction", contraction},
          {"contraction_over_solve", contraction / per_propagator},
          {"seconds_per_nucleon", nucleon},
          {"nucleon_over_solve", nucleon / per_propagator},
          {"seconds_per_two_nucleons", two_nucleons},
          {"two_nucleons_over_solve", two_nucleons / per_propagator}};
}

}  // namespace modqcd::bench
