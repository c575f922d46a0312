#include <algorithm>
#include <array>

#include "api/c_boundary.hpp"
#include "modqcd/solver.hpp"

using namespace modqcd::api;

// NOLINTNEXTLINE(readability-identifier-naming): the C interface's name
struct modqcd_solver : Solver {
  using Solver::Solver;
};

namespace {

Action action_from(const modqcd_action& action) {
  Action own{action.mass, action.m5, action.ls};
  own.kind = static_cast<ActionKind>(action.kind);
  own.csw = action.csw;
  own.anisotropy = {action.xi_0, action.nu, action.csw_time};
  own.reserved = std::to_array(action.reserved);
  if (action.b != 0 || action.c != 0) {
    own.b = {action.b};
    own.c = {action.c};
  }
  const int slices = std::max(action.ls, 0);
  if (action.b_slices != nullptr) own.b.assign(action.b_slices, action.b_slices + slices);
  if (action.c_slices != nullptr) own.c.assign(action.c_slices, action.c_slices + slices);
  using Phases = decltype(own.boundary);
  Phases boundary;
  for (std::size_t mu = 0; mu < boundary.size(); ++mu) {
    boundary[mu] = {action.boundary[mu][0], action.boundary[mu][1]};
  }
  if (boundary != Phases{}) own.boundary = boundary;
  return own;
}

SolverOptions options_from(const modqcd_solver_options* options) {
  if (options == nullptr) return {};
  SolverOptions own{.reserved = std::to_array(options->reserved)};
  if (options->tolerance != 0) own.tolerance = options->tolerance;
  if (options->max_iterations != 0) own.max_iterations = options->max_iterations;
  if (options->device != nullptr) own.device = *options->device;
  return own;
}

}  // namespace

modqcd_action modqcd_moebius(double mass, double m5, int ls, double b, double c) {
  modqcd_action action{};
  action.mass = mass;
  action.m5 = m5;
  action.ls = ls;
  action.b = b;
  action.c = c;
  for (int mu = 0; mu < 4; ++mu) action.boundary[mu][0] = mu < 3 ? 1 : -1;
  return action;
}

modqcd_action modqcd_clover(double mass, double csw) {
  modqcd_action action = modqcd_moebius(mass, 0, 0, 0, 0);
  action.kind = MODQCD_CLOVER;
  action.csw = csw;
  return action;
}

int modqcd_solver_create(MPI_Comm ranks, const modqcd_layout* layout, int element,
                         const void* links, size_t bytes, const modqcd_action* action,
                         const modqcd_solver_options* options, modqcd_solver** solver) {
  return status_of([&] {
    required(solver, "the place for the solver") = nullptr;
    *solver =
        new modqcd_solver(ranks, from_c(layout), static_cast<Element>(element), {links, bytes},
                          action_from(required(action, "the action")), options_from(options));
  });
}

int modqcd_solve(modqcd_solver* solver, modqcd_type type, const void* source, void* solution,
                 size_t bytes, modqcd_solve_report* report) {
  return status_of([&] {
    const SolveReport own =
        required(solver, "the solver").solve(from_c(type), {source, bytes}, {solution, bytes});
    if (report != nullptr) *report = {own.true_residual, own.iterations, {}};
  });
}

void modqcd_solver_free(modqcd_solver* solver) {
  delete solver;
}
