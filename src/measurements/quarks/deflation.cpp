#include "measurements/quarks/deflation.hpp"

#include <fmt/format.h>

#include <utility>

#include "fields/columns.hpp"
#include "measurements/gauge/smeared_links.hpp"
#include "measurements/multigrid/round_tasks.hpp"
#include "measurements/multigrid/set_up.hpp"
#include "measurements/quarks/twist.hpp"
#include "measurements/quarks/vector_records.hpp"
#include "solvers/deflation.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// It runs where the modes are: beside each solve, or in a contraction group.
class GuessTask : public Task {
 public:
  GuessTask(Quark quark, std::string source, int steps, LowModes modes, TaskGraph& tasks)
      : quark_(std::move(quark)),
        links_(operator_links(quark_.links, tasks)),
        source_(std::move(source)),
        steps_(steps),
        modes_(std::move(modes)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    const int ls = quark_.action.ls();
    return {.role = modes_.holder == Role::solve ? std::nullopt : std::optional(modes_.holder),
            .steps = steps_,
            .outputs = {odd_vectors_object("starting guesses", propagator_columns, ls)},
            .working_bytes = [this](SiteIndex sites) {
              return PropagatorSolver::bytes_needed(sites, quark_.action, {.batch = 1});
            }};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    std::vector<ObjectName> names{links_, {source_task_name(source_), index}};
    names.insert(names.end(), modes_.parts.begin(), modes_.parts.end());
    return names;
  }

  void run(int /*index*/, TaskContext& context) const override {
    const Lattice& lattice = context.lattice();
    require_even_grid(lattice);
    const auto modes = joined_parts(modes_, context, first_modes_input);
    const QuarkSource source =
        twisted_source(quark_, context.input<QuarkSource>(source_input), lattice);
    context.set_output(0, starting_guesses(context.input<GaugeField>(links_input), quark_.action,
                                           modes, propagator_columns, source.fill));
  }

 private:
  enum Input { links_input, source_input, first_modes_input };

  Quark quark_;
  ObjectName links_;
  std::string source_;
  int steps_;
  LowModes modes_;
};

}  // namespace

VectorSet joined_parts(const LowModes& modes, const TaskContext& context, int first_input) {
  VectorSet all;
  for (int part = 0; part < std::ssize(modes.parts); ++part) {
    const auto& vectors = context.input<VectorSet>(first_input + part);
    all.insert(all.end(), vectors.begin(), vectors.end());
  }
  return all;
}

std::optional<Deflation> Deflation::read(const Quark& solved, const Parameter& quark_table,
                                         const std::string& source, int steps, TaskSetup& setup) {
  if (quark_table.find("low_modes") == nullptr) return std::nullopt;
  if (preconditions_with_low_modes(quark_table)) return std::nullopt;
  if (has_compressed_low_modes(quark_table)) {
    return Deflation(add_deflation_rounds(solved, quark_table, source, steps, setup),
                     {Role::contract, {}});
  }
  const LowModes modes = read_low_modes(quark_table, setup);
  const std::string name = fmt::format("guess/{}/{}", quark_table.key(), source);
  if (!setup.tasks.find(name)) {
    setup.tasks.add(name, std::make_unique<GuessTask>(read_quark(quark_table, setup.job), source,
                                                      steps, modes, setup.tasks));
  }
  return Deflation(name, modes);
}

std::optional<Deflation> Deflation::without_guesses(const Parameter& quark_table,
                                                    TaskSetup& setup) {
  if (quark_table.find("low_modes") == nullptr) return std::nullopt;
  if (preconditions_with_low_modes(quark_table)) return std::nullopt;
  if (!has_compressed_low_modes(quark_table)) {
    const LowModes modes = read_low_modes(quark_table, setup);
    if (modes.holder == Role::solve) return Deflation(std::nullopt, modes);
  }
  setup.warn(quark_table.at("low_modes")
                 .describe("does not deflate distillation, since no solver group holds the modes"));
  return std::nullopt;
}

Deflation::Deflation(std::optional<std::string> guesses, LowModes modes)
    : guesses_(std::move(guesses)), modes_(std::move(modes)) {}

void Deflation::adapt(SolverSettings& settings) const {
  if (modes_.holder == Role::solve || settings.precision) return;
  if (deflated_stages(settings.tolerance) > 1) settings.precision = SolverPrecision::single;
}

void Deflation::add_inputs(int index, std::vector<ObjectName>& inputs) const {
  if (guesses_) inputs.push_back({*guesses_, index});
  if (has_rounds()) inputs.push_back({*guesses_, index, round_costs_output});
  if (modes_.holder != Role::solve) return;
  inputs.insert(inputs.end(), modes_.parts.begin(), modes_.parts.end());
}

void Deflation::add_to(SolveRequest& request, const TaskContext& context, int first_input) const {
  if (guesses_) request.guesses = context.input<VectorSet>(first_input++);
  if (modes_.holder == Role::solve) request.modes = joined_parts(modes_, context, first_input);
}

std::vector<SolveRecord> Deflation::rounds(const TaskContext& context, int first_input) const {
  if (!has_rounds()) return {};
  return context.input<std::vector<SolveRecord>>(first_input + 1);
}

}  // namespace modqcd
