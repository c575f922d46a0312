#include "measurements/quarks/solve_task.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "measurements/quarks/twist.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {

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
          .working_bytes =
              [this](SiteIndex sites) {
                return PropagatorSolver::bytes_needed(sites, quark_.action.ls(),
                                                      quark_.solver.settings);
              },
          .counted_as = "propagators"};
}

std::vector<ObjectName> SolveTask::inputs(int index) const {
  std::vector<ObjectName> names{links_, {source_task_name(source_), index}};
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
  if (deflation_) deflation_->add_to(request, context, first_deflation_input);
  request.should_stop = [&] { return context.should_stop(); };
  try {
    SolveReport report = PropagatorSolver(context.input<GaugeField>(links_input), quark_.action,
                                          quark_.solver.settings)
                             .solve(request);
    record(report.columns, index, context);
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

void SolveTask::record(const std::vector<SolveRecord>& columns, int index,
                       TaskContext& context) const {
  std::vector<double> residuals;
  std::vector<double> slice_residuals;
  std::vector<std::int64_t> iterations;
  std::vector<double> seconds;
  for (const SolveRecord& column : columns) {
    residuals.push_back(column.true_residual);
    slice_residuals.push_back(column.slice_residual);
    iterations.push_back(column.iterations);
    seconds.push_back(column.seconds);
  }
  context.report_progress(fmt::format("{}, {} iterations, residual {:.1e}", title(index),
                                      *std::max_element(iterations.begin(), iterations.end()),
                                      *std::max_element(residuals.begin(), residuals.end())));
  const std::size_t rows = columns.size();
  context.append_rows("solves/quark", {{rows}, std::vector(rows, quark_.name)});
  context.append_rows("solves/source", {{rows}, std::vector(rows, source_)});
  context.append_rows("solves/index", {{rows}, std::vector<std::int64_t>(rows, index)});
  context.append_rows("solves/true_residual", {{rows}, residuals});
  context.append_rows("solves/slice_residual", {{rows}, slice_residuals});
  context.append_rows("solves/iterations", {{rows}, iterations});
  context.append_rows("solves/seconds", {{rows}, seconds});
}

void loosen_if_sloppy(Quark& quark, const TaskSetup& setup) {
  if (!setup.sloppy_tolerance || !quark.is_solved_here) return;
  quark.name += fmt::format("/sloppy {}", *setup.sloppy_tolerance);
  quark.solver.settings.tolerance = *setup.sloppy_tolerance;
  quark.solver.settings.slice_tolerance = std::numeric_limits<double>::infinity();
}

// Of the solver's settings, only the tolerances change the answer.
std::string identity_of_solves(const Quark& quark) {
  const SolverSettings& settings = quark.solver.settings;
  const double on_slices = slice_tolerance(settings);
  const bool is_sloppy = quark.name.find("/sloppy ") != std::string::npos;
  const bool is_usual =
      is_sloppy || std::abs(on_slices / slice_tolerance({settings.tolerance}) - 1) < 1e-12;
  return fmt::format("{} to {}", quark.identity, settings.tolerance) +
         (is_usual ? "" : fmt::format(", and to {} on each slice", on_slices));
}

}  // namespace modqcd
