#include "measurements/quarks/solve_task.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "measurements/multigrid/method_choice.hpp"
#include "measurements/multigrid/set_up.hpp"
#include "measurements/quarks/stand_in.hpp"
#include "measurements/quarks/twist.hpp"
#include "solvers/krylov.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// For that rank's back end, which need not be this executable's.
std::size_t solver_bytes(const Quark& quark, const RankShare& rank) {
  SolverSettings settings = with_method_for(quark.action, quark.solver.settings);
  settings.batch = batch_size(settings, rank.is_gpu);
  // Twelve columns at once leave no room to spare, and a light quark needs none for a refinement.
  if (settings.method.value_or(SolverMethod::cg) != SolverMethod::cg && is_light(quark))
    settings.slice_tolerance = 1;
  // Below this mass, a solution seldom falls so steeply in time that its far slices are refined.
  constexpr double lightest_refined_mass = 0.1;
  if (!rank.counts_reserves && !settings.slice_tolerance &&
      quark.action.mass < lightest_refined_mass)
    settings.slice_tolerance = 1;
  const int ls = quark.action.ls();
  // A face holds half spinors. It has a buffer each way, in double and in the inner precision.
  const std::size_t faces =
      FermionBlock::bytes_needed(rank.face_sites, ls, SolverPrecision::full) +
      FermionBlock::bytes_needed(rank.face_sites, ls, inner_precision(settings));
  return PropagatorSolver::bytes_needed(rank.sites, quark.action, settings,
                                        quark.solver.madwf.get(),
                                        {rank.is_gpu, rank.counts_reserves}) +
         *settings.batch * faces;
}

}  // namespace

SolveTask::SolveTask(Quark quark, ObjectName links, std::string source, int count,
                     std::optional<Deflation> deflation)
    : quark_(std::move(quark)),
      links_(std::move(links)),
      source_(std::move(source)),
      count_(count),
      deflation_(std::move(deflation)) {
  if (deflation_) deflation_->adapt(quark_.solver.settings);
}

TaskDeclaration SolveTask::declare() const {
  return {.role = Role::solve,
          .steps = count_,
          .may_be_skipped = quark_.solver.skips_failures,
          .counted_as = "propagators",
          .amplifies_rounding = is_sloppy(quark_),
          .working_bytes_on = std::bind_front(solver_bytes, quark_)};
}

int SolveTask::applications_per_iteration() const {
  return KrylovInverter::applications_per_iteration(quark_.solver.settings);
}

// The formula for plain CG fits the measured 524 iterations at m = 0.05 and 12,600 at m = 0.001,
// for eight digits. The other methods are assumed to take what they took at the smaller mass,
// unless plain CG takes less.
std::optional<double> SolveTask::usual_applications() const {
  if (quark_.action.is_wilson) return {};
  const SolverSettings& settings = quark_.solver.settings;
  double usual = 27 / (std::abs(quark_.action.mass) + 0.0011);
  if (settings.method == SolverMethod::block) usual = std::min(usual, 2000.0);
  if (settings.method == SolverMethod::multigrid) usual = std::min(usual, 1000.0);
  if (deflation_) usual = std::min(usual, 240.0);
  return std::min(usual * -std::log10(settings.tolerance) / 8,
                  1.0 * settings.max_iterations * applications_per_iteration());
}

std::vector<ObjectName> SolveTask::inputs(int index) const {
  std::vector<ObjectName> names{links_, {source_task_name(source_), index}};
  if (quark_.solver.set_up) names.push_back(quark_.solver.set_up->modes);
  if (deflation_) deflation_->add_inputs(index, names);
  return names;
}

void SolveTask::renumber(int index, StepResults& results) const {
  Dataset& indices = results.rows.at("solves/index");
  indices.values = std::vector<std::int64_t>(indices.shape.front(), index);
  // Version 1 of the results did not measure it.
  results.rows.try_emplace("solves/slice_residual",
                           Dataset{indices.shape, std::vector(indices.shape.front(), -1.0)});
}

SolveReport SolveTask::solve(SolveRequest request, int index, TaskContext& context) const {
  request.make_source = twisted_source(quark_, {request.make_source}, context.lattice()).fill;
  int input = first_optional_input;
  if (quark_.solver.set_up) request.compressed_modes = &context.input<CompressedModes>(input++);
  if (deflation_) deflation_->add_to(request, context, input);
  request.should_stop = [&] { return context.should_stop(); };
  request.may_end_at_limit = quark_.solver.may_end_at_limit;
  const auto earlier = deflation_ ? deflation_->rounds(context, input) : std::vector<SolveRecord>{};
  SolverSettings settings = quark_.solver.settings;
  if (!earlier.empty()) {
    const int spent = std::ranges::max(earlier, {}, &SolveRecord::iterations).iterations;
    settings.max_iterations -= spent;
  }
  try {
    SolveReport report = PropagatorSolver(context.input<GaugeField>(links_input), quark_.action,
                                          settings, quark_.solver.madwf.get())
                             .solve(request);
    for (std::size_t i = 0; i < earlier.size(); ++i) {
      report.columns[i].iterations += earlier[i].iterations;
      report.columns[i].seconds += earlier[i].seconds;
    }
    record(report, index, context);
    return report;
  } catch (const SolveError& error) {
    throw SolveError(fmt::format("{}: the solve for {} failed: {}", context.configuration().name,
                                 title(index), error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("quark.{}: {}", quark_.name, error.what()));
  }
}

std::string SolveTask::title(int index) const {
  return fmt::format("{} from {}[{}]", quark_.name, source_, index);
}

void SolveTask::record(const SolveReport& report, int index, TaskContext& context) const {
  std::vector<double> residuals;
  std::vector<double> slice_residuals;
  std::vector<std::int64_t> iterations;
  std::vector<double> seconds;
  for (const SolveRecord& column : report.columns) {
    residuals.push_back(column.true_residual);
    slice_residuals.push_back(column.slice_residual);
    iterations.push_back(column.iterations);
    seconds.push_back(column.seconds);
  }
  const double all = std::reduce(iterations.begin(), iterations.end(), 0.0);
  const std::string share =
      report.stand_in_iterations == 0
          ? ""
          : fmt::format(" ({:.0f}% on the stand-in)", 100.0 * report.stand_in_iterations / all);
  context.report_progress(fmt::format("{}, {} iterations{}, residual {:.1e}", title(index),
                                      *std::max_element(iterations.begin(), iterations.end()),
                                      share,
                                      *std::max_element(residuals.begin(), residuals.end())));
  const std::size_t rows = report.columns.size();
  context.append_rows("solves/quark", {{rows}, std::vector(rows, quark_.name)});
  context.append_rows("solves/source", {{rows}, std::vector(rows, source_)});
  context.append_rows("solves/index", {{rows}, std::vector<std::int64_t>(rows, index)});
  context.append_rows("solves/true_residual", {{rows}, residuals});
  context.append_rows("solves/slice_residual", {{rows}, slice_residuals});
  context.append_rows("solves/iterations", {{rows}, iterations});
  context.append_rows("solves/seconds", {{rows}, seconds});
}

// Of the solver's settings, only the tolerances change an exact answer.
std::string identity_of_solves(const Quark& quark) {
  const SolverTable& solver = quark.solver;
  const SolverSettings& settings = solver.settings;
  std::string identity = fmt::format("{} to {}", quark.identity, settings.tolerance);
  if (is_sloppy(quark)) {
    if (solver.may_end_at_limit)
      identity += fmt::format(" or {} iterations", settings.max_iterations);
    if (solver.madwf) identity += " by MADWF with " + format_omegas(solver.madwf->omega);
    if (solver.set_up) identity += " by multigrid with " + solver.set_up->settings.identity();
    if (settings.method == SolverMethod::bicgstab) identity += " by BiCGStab";
    if (settings.method == SolverMethod::block) {
      identity += fmt::format(" by block CG on {} columns", settings.batch.value_or(max_batch));
    }
  } else if (const double on_slices = slice_tolerance(settings);
             !(std::abs(on_slices / slice_tolerance({settings.tolerance}) - 1) < 1e-12)) {
    identity += fmt::format(", and to {} on each slice", on_slices);
  }
  return identity;
}

}  // namespace modqcd
