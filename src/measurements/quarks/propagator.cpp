#include "measurements/quarks/propagator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>

#include "fields/columns.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/outside/outside_propagator.hpp"
#include "measurements/quarks/deflation.hpp"
#include "measurements/quarks/propagator_files.hpp"
#include "measurements/quarks/twist.hpp"
#include "solvers/propagator_solver.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

enum Input { links_input, source_input, first_deflation_input };
enum Output { field_output, ward_output };

class PropagatorTask : public Task {
 public:
  PropagatorTask(Quark quark, std::string source, int count, std::optional<Deflation> deflation)
      : quark_(std::move(quark)),
        source_(std::move(source)),
        count_(count),
        deflation_(std::move(deflation)) {
    if (deflation_) deflation_->adapt(quark_.solver.settings);
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::solve,
            .steps = count_,
            .outputs = {propagator_object(), ObjectType{"Ward sums"}},
            .may_be_skipped = quark_.solver.skips_failures,
            .working_bytes =
                [this](SiteIndex sites) {
                  return PropagatorSolver::bytes_needed(sites, quark_.action.ls(),
                                                        quark_.solver.settings);
                },
            .counted_as = "propagators"};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    std::vector<ObjectName> names{gauge_links(), {source_task_name(source_), index}};
    if (deflation_) deflation_->add_inputs(index, names);
    return names;
  }

  void run(int index, TaskContext& context) const override {
    std::optional<PropagatorField> propagator;
    if (context.is_wanted(field_output)) propagator.emplace(context.lattice());

    SolveRequest request;
    request.make_source =
        twisted_source(quark_, context.input<QuarkSource>(source_input), context.lattice()).fill;
    if (deflation_) deflation_->add_to(request, context, first_deflation_input);
    request.take_quark = [&](int column, const FermionField& quark) {
      if (propagator) store_column(*propagator, column, quark);
    };
    request.wants_ward_sums = context.is_wanted(ward_output);
    request.should_stop = [&] { return context.should_stop(); };
    SolveReport report = solve(request, index, context);

    if (propagator) spread_twist(quark_, *propagator);
    record(report.columns, index, context);
    if (propagator) context.set_output(field_output, *propagator);
    context.set_output(ward_output, std::move(report.ward));
  }

  void renumber(int index, StepResults& results) const override {
    Dataset& indices = results.rows.at("solves/index");
    indices.values = std::vector<std::int64_t>(indices.shape.front(), index);
    // Version 1 of the results did not measure it.
    results.rows.try_emplace("solves/slice_residual",
                             Dataset{indices.shape, std::vector(indices.shape.front(), -1.0)});
  }

 private:
  [[nodiscard]] std::string title(int index) const {
    return fmt::format("{} from {}[{}]", quark_.name, source_, index);
  }

  SolveReport solve(const SolveRequest& request, int index, const TaskContext& context) const {
    try {
      return PropagatorSolver(context.input<GaugeField>(links_input), quark_.action,
                              quark_.solver.settings)
          .solve(request);
    } catch (const SolveError& error) {
      throw SolveError(fmt::format("{}: the solve for {} failed: {}", context.configuration().name,
                                   title(index), error.what()));
    } catch (const InputError& error) {
      throw InputError(fmt::format("quark.{}: {}", quark_.name, error.what()));
    }
  }

  void record(const std::vector<SolveRecord>& columns, int index, TaskContext& context) const {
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

  Quark quark_;
  std::string source_;
  int count_;
  std::optional<Deflation> deflation_;
};

/// Of the solver's settings, only the tolerances change the answer.
std::string identity_of_solves(const Quark& quark) {
  const SolverSettings& settings = quark.solver.settings;
  const double on_slices = slice_tolerance(settings);
  const bool is_sloppy = quark.name.find('/') != std::string::npos;
  const bool is_usual =
      is_sloppy || std::abs(on_slices / slice_tolerance({settings.tolerance}) - 1) < 1e-12;
  return fmt::format("{} to {}", quark.identity, settings.tolerance) +
         (is_usual ? "" : fmt::format(", and to {} on each slice", on_slices));
}

}  // namespace

Propagators::Propagators(const Parameter& quark, const Parameter& source, TaskSetup& setup)
    : quark_(read_quark(table_named_by(quark, setup.job, "quark"), setup.job)),
      source_(find_source(source, setup)) {
  const std::string from = source_name(source, setup);
  if (!name_task(from, setup)) return;
  const Parameter& table = table_named_by(quark, setup.job, "quark");
  if (table.find("file") != nullptr) {
    setup.tasks.add(task_, make_load_task(table, quark_, source, setup), quark_.identity);
  } else {
    add_solves(table, quark_.is_solved_here ? from : source.text(), /*may_deflate=*/true, setup);
  }
}

Propagators::Propagators(const Parameter& quark, const std::string& source, TaskSetup& setup,
                         const std::optional<std::array<double, dimensions>>& boundary_turns)
    : quark_(read_quark(table_named_by(quark, setup.job, "quark"), setup.job)),
      source_(dynamic_cast<const SourceTask&>(
          *setup.tasks[setup.tasks.find(source_task_name(source)).value()].task)) {
  const Parameter& table = table_named_by(quark, setup.job, "quark");
  if (table.find("file") != nullptr) {
    quark.refuse("names a quark that is read from files, but this measurement has to solve it");
  }
  if (boundary_turns) {
    quark_.name += fmt::format("/boundary {}", fmt::join(*boundary_turns, " "));
    for (int mu = 0; mu < dimensions; ++mu) {
      quark_.action.boundary[mu] = std::polar(1.0, 2 * std::numbers::pi * (*boundary_turns)[mu]);
    }
  }
  // The quark's low modes belong to its own boundary phases.
  if (name_task(source, setup)) add_solves(table, source, /*may_deflate=*/!boundary_turns, setup);
}

bool Propagators::name_task(const std::string& source, const TaskSetup& setup) {
  if (setup.sloppy_tolerance && quark_.is_solved_here) {
    quark_.name += fmt::format("/sloppy {}", *setup.sloppy_tolerance);
    quark_.solver.settings.tolerance = *setup.sloppy_tolerance;
    quark_.solver.settings.slice_tolerance = std::numeric_limits<double>::infinity();
  }
  task_ = fmt::format("propagator/{}/{}", quark_.name, source);
  return !setup.tasks.find(task_);
}

void Propagators::add_solves(const Parameter& table, const std::string& source, bool may_deflate,
                             TaskSetup& setup) const {
  if (table.find("group") != nullptr) {
    setup.tasks.add(task_, make_outside_propagator_task(table, quark_, source, source_, setup),
                    quark_.identity);
    return;
  }
  std::optional<Deflation> deflation;
  if (may_deflate) deflation = Deflation::read(table, source, source_.count(), setup);
  setup.tasks.add(
      task_,
      std::make_unique<PropagatorTask>(quark_, source, source_.count(), std::move(deflation)),
      identity_of_solves(quark_));
}

ObjectName Propagators::field(int index) const {
  return {task_, index, field_output};
}

ObjectName Propagators::ward_sums(int index) const {
  return {task_, index, ward_output};
}

SolveOutputs add_solve(const std::string& task, const Quark& quark, const ObjectName& links,
                       const ObjectName& source, const std::string& source_name, TaskGraph& tasks) {
  struct OneSolve : PropagatorTask {
    using PropagatorTask::PropagatorTask;
    [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return given; }
    std::vector<ObjectName> given;
  };
  auto solve = std::make_unique<OneSolve>(quark, source_name, 1, std::nullopt);
  solve->given = {links, source};
  tasks.add(task, std::move(solve));
  return {{task, 0, field_output}, {task, 0, ward_output}};
}

}  // namespace modqcd
