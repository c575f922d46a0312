#include "chroma/measurements/quarks/solve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "chroma/measurements/gauge/link_smearing.hpp"
#include "chroma/measurements/quarks/fermion_action.hpp"

namespace modqcd::chroma {
namespace {

/// Each solver has its own tags for the same thing.
std::vector<Element> find_any(const Element& group, std::initializer_list<const char*> tags) {
  std::vector<Element> found;
  for (const char* tag : tags) {
    if (const auto child = group.find(tag)) found.push_back(*child);
  }
  return found;
}

/// A restart goes on from the first solution, to its own residual.
double read_tolerance(const Element& group, Deck& deck) {
  constexpr double tightest = 1e-14;
  const auto residuals =
      find_any(group, {"RsdCG", "RsdBiCGStab", "RsdMR", "RsdTarget", "OuterSolverRsdTarget",
                       "Residual", "RsdCGRestart", "RsdTargetRestart"});
  if (residuals.empty()) group.refuse("lacks a residual, such as <RsdCG> or <RsdTarget>");
  double tolerance = 1;
  for (const Element& residual : residuals) {
    if (residual.positive_real() < tightest) {
      deck.warn(residual, fmt::format("is beyond double precision; {} is used", tightest));
    }
    if (residual.real() >= 1) residual.refuse("must be less than 1");
    tolerance = std::clamp(residual.real(), tightest, tolerance);
  }
  return tolerance;
}

int read_iteration_limit(const Element& group, const QuarkAction& action) {
  constexpr double inner_iterations = 100;
  const auto limits =
      find_any(group, {"MaxCG", "MaxBiCGStab", "MaxMR", "MaxIter", "OuterSolverMaxIters"});
  if (limits.empty()) group.refuse("lacks an iteration limit, such as <MaxCG> or <MaxIter>");
  double iterations = 0;
  for (const Element& limit : limits) iterations = std::max<double>(iterations, limit.integer(1));
  for (const Element& restart : find_any(group, {"MaxCGRestart", "MaxIterRestart"})) {
    iterations += restart.integer(0);
  }
  // Such a limit counts outer steps, each of which is a whole cycle or solve.
  if (!find_any(group, {"MULTIGRIDParams", "MGLevels", "Levels", "InnerSolverParams"}).empty()) {
    iterations *= inner_iterations;
  }
  // BiCGStab may use half of the iterations before CG takes over, and the deck's limit may be meant
  // for CG.
  if (action.is_wilson) iterations *= 2;
  return static_cast<int>(std::min(iterations, 1e9));
}

/// The rest of the group tunes a solver that does not run.
SolverSettings read_solver(const Element& group, const QuarkAction& action, Deck& deck) {
  group.pass_over_rest();
  SolverSettings settings;
  deck.attempt([&] { settings.tolerance = read_tolerance(group, deck); });
  deck.attempt([&] { settings.max_iterations = read_iteration_limit(group, action); });
  const std::string asked = group.at("invType").text();
  if (asked != (action.is_wilson ? "BICGSTAB_INVERTER" : "CG_INVERTER")) {
    deck.replaced_solvers.emplace(asked, action.is_wilson ? "BiCGStab" : "CG");
  }
  return settings;
}

template <class T>
const std::vector<T>& column_of(const StepResults& solves, const char* name) {
  return std::get<std::vector<T>>(solves.rows.at(std::string("solves/") + name).values);
}

}  // namespace

Solve::Solve(Element parameters, const ObjectName& links, Deck& deck)
    : parameters_(std::move(parameters)) {
  parameters_.at("version").require({"9", "10"});
  deck.attempt([&] { parameters_.at("quarkSpinType").require({"FULL"}); });
  deck.attempt([&] {
    const Element action = parameters_.at("FermionAction");
    const FermionState state = FermionState::read(action, deck);
    quark_ = read_action(action, state, deck);
    links_ = links_after(state.links, links, deck);
  });
  deck.attempt([&] {
    quark_.solver.settings = read_solver(parameters_.at("InvertParam"), quark_.action, deck);
  });
  wants_ward_sums_ = parameters_.at("obsvP").boolean() && !quark_.action.is_wilson;
}

SolveOutputs Solve::add(const Element& id, const ObjectName& source, const std::string& source_name,
                        Deck& deck) const {
  Quark quark = quark_;
  quark.name = id.text();
  deck.solves = true;
  return add_solve("solve/" + source.task, quark, links_, source, source_name, deck.tasks);
}

std::string Solve::record(const Element& source) const {
  const bool is_sequential = source.tag() == "SequentialSource";
  const Writer root(is_sequential ? "SequentialProp" : "Propagator");
  root.add("version", 1);
  const Writer solve = root.open(is_sequential ? "SeqProp" : "ForwardProp");
  solve.add("version", 9);
  copy_groups(solve, parameters_, {"quarkSpinType", "obsvP", "FermionAction", "InvertParam"});
  copy_groups(root, source,
              {"PropSource", "SeqSourceSinkSmear", "SeqSource", "ForwardProps", "Config_info"});
  return root.text();
}

Writer write_columns(const Writer& report, const std::string& tag, const StepResults& solves) {
  const auto& iterations = column_of<std::int64_t>(solves, "iterations");
  const auto& residuals = column_of<double>(solves, "true_residual");
  Writer columns = report.open(tag);
  for (int colour = 0; colour < 3; ++colour) {
    for (int spin = 0; spin < 4; ++spin) {
      const Writer column = columns.open("Qprop");
      column.add("color_source", colour);
      column.add("spin_source", spin);
      column.add("n_count", static_cast<int>(iterations[3 * spin + colour]));
      column.add("resid", residuals[3 * spin + colour]);
    }
  }
  report.open("Relaxation_Iterations")
      .add("ncg_had", static_cast<int>(std::reduce(iterations.begin(), iterations.end())));
  return columns;
}

}  // namespace modqcd::chroma
