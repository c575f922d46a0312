#include "measurements/multigrid/method_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "measurements/multigrid/set_up.hpp"
#include "measurements/quarks/sloppy_level.hpp"

namespace modqcd {
namespace {

using enum SolverMethod;

/// Plain CG is as fast as any method for a heavier quark, and on a smaller lattice, which has no
/// modes that are low enough to slow it.
constexpr double heaviest_light_mass = 0.004;
constexpr SiteIndex smallest_volume = SiteIndex{1} << 16;

/// A set-up costs about as much as one propagator by block CG.
constexpr int fewest_solves_for_set_up = 2;

struct Choice {
  SolverMethod method;
  std::string_view description;
};

/// Sloppy results depend on the method, so the method for sloppy solves must not depend on the
/// memory or on the number of sources.
Choice usual_choice(const Quark& quark, const Parameter& iterated, std::optional<int> solves,
                    const TaskSetup& setup) {
  if (solves && iterated.find("low_modes") != nullptr) return {cg, "deflated CG"};
  if (quark.action.is_wilson) return {bicgstab, "BiCGStab"};
  if (!is_light(quark) || volume(setup.lattice) < smallest_volume || quark.solver.madwf) {
    return {cg, "plain CG"};
  }
  if (is_sloppy(quark)) return {cg, "plain CG in its sloppy solves"};
  if (setup.is_short_of_memory) return {cg, "plain CG, as the memory is short for a faster method"};
  if (solves && (*solves >= fewest_solves_for_set_up || has_set_up(iterated, setup))) {
    return {multigrid, "multigrid CG, as it is light"};
  }
  return {block, "block CG where it has too few solves to pay for a set-up"};
}

bool implies_multigrid(const Parameter& iterated, std::optional<SolverMethod> named) {
  return preconditions_with_low_modes(iterated) ||
         (!named && iterated.find("multigrid") != nullptr);
}

}  // namespace

bool is_light(const Quark& quark) {
  return std::abs(quark.action.mass) <= heaviest_light_mass;
}

void choose_method(Quark& quark, const Parameter& table, std::optional<int> solves,
                   TaskSetup& setup) {
  const Parameter& iterated = iterated_quark(table, setup.job);
  std::optional<SolverMethod>& method = quark.solver.settings.method;
  if (implies_multigrid(iterated, method)) method = multigrid;
  if (!method || (method == multigrid && !solves)) {
    const Choice choice = usual_choice(quark, iterated, solves, setup);
    const std::string note = table.describe(fmt::format(
        "is solved by {}{}", choice.description,
        solves ? "; solver.method can name another" : ", with the boundary phases of a momentum"));
    if (std::ranges::count(setup.notes, note) == 0) setup.notes.push_back(note);
    method = choice.method;
  }
  if (method == bicgstab && !quark.action.is_wilson) {
    table.refuse(
        "is a domain-wall quark, but the method \"bicgstab\" is for Wilson and clover quarks");
  }
  if (method == multigrid && quark.action.is_wilson) {
    table.refuse("has no fifth dimension, but the multigrid is for domain-wall quarks");
  }
  if (method == multigrid) {
    quark.solver.set_up = std::make_shared<SetUp>(add_set_up(iterated, setup));
  } else {
    pass_over_multigrid_table(iterated, setup);
  }
}

}  // namespace modqcd
