#include "measurements/multigrid/round_tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/stopwatch.hpp"
#include "fields/columns.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "measurements/gauge/smeared_links.hpp"
#include "measurements/multigrid/set_up.hpp"
#include "measurements/quarks/twist.hpp"
#include "measurements/quarks/vector_records.hpp"
#include "solvers/multigrid/deflation_rounds.hpp"
#include "solvers/propagator_solver.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

constexpr int most_rounds = 32;

/// What all rounds of a solve have in common.
struct RoundPlan {
  Quark quark;  ///< whose operator has the modes
  ObjectName links;
  std::string source;
  int steps;
  double tolerance;
  int iterations;      ///< between two deflations
  int max_iterations;  ///< of the rounds and the solve together
};

/// A solver's step. The first only sends residuals to the modes' holder, and the last only adds the
/// holder's answer.
class RoundTask : public Task {
 public:
  struct Earlier {
    std::string round;
    std::string answer;
  };

  RoundTask(RoundPlan plan, std::optional<Earlier> earlier)
      : plan_(std::move(plan)), earlier_(std::move(earlier)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    const int ls = plan_.quark.action.ls();
    return {.role = Role::solve,
            .steps = plan_.steps,
            .outputs = {ObjectType{"solutions so far"}, ObjectType{"costs so far"},
                        odd_vectors_object("residuals", propagator_columns, ls)},
            .may_be_skipped = plan_.quark.solver.skips_failures,
            .working_bytes = [this, ls](SiteIndex sites) {
              return PropagatorSolver::bytes_needed(sites, plan_.quark.action, {.batch = 1}) +
                     FermionBlock::bytes_needed(sites, ls, SolverPrecision::full) * 2 *
                         propagator_columns;
            }};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    std::vector<ObjectName> names{plan_.links, {source_task_name(plan_.source), index}};
    if (earlier_)
      names.insert(names.end(), {{earlier_->round, index, round_solutions_output},
                                 {earlier_->round, index, round_costs_output},
                                 {earlier_->answer, index}});
    return names;
  }

  void run(int /*index*/, TaskContext& context) const override {
    const Lattice& lattice = context.lattice();
    DomainWallOperator d(context.input<GaugeField>(links_input), plan_.quark.action);
    DeflationRound round(d);
    const VectorSet solutions =
        single_columns(d.reduced().space(), propagator_columns, SolverPrecision::full);
    const QuarkSource source =
        twisted_source(plan_.quark, context.input<QuarkSource>(source_input), lattice);
    const FermionField field(lattice);
    auto costs = earlier_ ? context.input<std::vector<SolveRecord>>(costs_input)
                          : std::vector<SolveRecord>(propagator_columns);
    VectorSet questions;
    for (int i = 0; i < propagator_columns; ++i) {
      context.stop_if_asked();
      const Stopwatch watch;
      if (earlier_) {
        copy(context.input<VectorSet>(solutions_input)[i], solutions[i]);
        round.correct(context.input<VectorSet>(answers_input)[i], solutions[i]);
      }
      if (context.is_wanted(round_questions_output)) {
        source.fill(i, field);
        const auto [question, iterations] = round.advance(field, solutions[i], goal(costs[i]));
        questions.push_back(question);
        costs[i].iterations += iterations;
      }
      costs[i].seconds += watch.seconds();
    }
    context.set_output(round_solutions_output, solutions);
    context.set_output(round_costs_output, std::move(costs));
    context.set_output(round_questions_output, std::move(questions));
  }

 private:
  enum Input { links_input, source_input, solutions_input, costs_input, answers_input };

  /// The solve itself keeps at least one iteration.
  [[nodiscard]] Goal goal(const SolveRecord& so_far) const {
    const int left = plan_.max_iterations - 1 - so_far.iterations;
    return {.tolerance = plan_.tolerance,
            .max_iterations = earlier_ ? std::min(plan_.iterations, left) : 0};
  }

  RoundPlan plan_;
  std::optional<Earlier> earlier_;
};

/// The holder's step.
class AnswerTask : public Task {
 public:
  AnswerTask(const RoundPlan& plan, std::string round, ObjectName modes)
      : steps_(plan.steps),
        ls_(plan.quark.action.ls()),
        round_(std::move(round)),
        modes_(std::move(modes)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .steps = steps_,
            .outputs = {odd_vectors_object("corrections", propagator_columns, ls_)},
            .working_bytes = [this](SiteIndex sites) {
              return propagator_columns *
                     FermionBlock::bytes_needed(sites, ls_, SolverPrecision::half);
            }};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {{round_, index, round_questions_output}, modes_};
  }

  void run(int /*index*/, TaskContext& context) const override {
    context.set_output(0,
                       answers_to(context.input<VectorSet>(0), context.input<CompressedModes>(1)));
  }

 private:
  int steps_;
  int ls_;
  std::string round_;
  ObjectName modes_;
};

/// By default there is one round for each digit of the tolerance. A solve that may end at its
/// iteration limit has only one round.
int rounds_for(const SolverTable& solver, const Parameter& low_modes) {
  const Parameter* given = low_modes.find("rounds");
  const int rounds = given != nullptr
                         ? given->integer(1, most_rounds)
                         : static_cast<int>(std::lround(-std::log10(solver.settings.tolerance)));
  return solver.may_end_at_limit ? 1 : std::clamp(rounds, 1, most_rounds);
}

}  // namespace

std::string add_deflation_rounds(const Quark& solved, const Parameter& quark_table,
                                 const std::string& source, int steps, TaskSetup& setup) {
  const ObjectName modes = add_compressed_low_modes(quark_table, setup).modes;
  const Parameter& table = quark_table.at("low_modes");
  const Quark quark = read_quark(quark_table, setup.job);
  const int iterations = table.at_or("round_iterations", 100).integer(1);
  const RoundPlan plan{quark,
                       operator_links(quark.links, setup.tasks),
                       source,
                       steps,
                       solved.solver.settings.tolerance,
                       iterations,
                       solved.solver.settings.max_iterations};
  const std::string parameters =
      fmt::format("{} iterations to {}", plan.iterations, plan.tolerance);
  const auto name = [&](std::string_view kind, int number) {
    return fmt::format("{} {}/{}/{}", kind, number, solved.name, source);
  };

  const int rounds = rounds_for(solved.solver, table);
  setup.tasks.add(name("round", 0), std::make_unique<RoundTask>(plan, std::nullopt), parameters);
  for (int k = 0; k < rounds; ++k) {
    const RoundTask::Earlier earlier{name("round", k), name("deflation", k)};
    setup.tasks.add(earlier.answer, std::make_unique<AnswerTask>(plan, earlier.round, modes));
    setup.tasks.add(name("round", k + 1), std::make_unique<RoundTask>(plan, earlier), parameters);
  }
  return name("round", rounds);
}

}  // namespace modqcd
