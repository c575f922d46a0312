#include "chroma/measurements/fermion_action.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "chroma/measurements/smearing.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd::chroma {
namespace {

enum class Family { shamir, moebius, wilson };

/// The preconditioner does not change a propagator.
Family read_family(const Element& action) {
  const Names names{"DWF",
                    "NEF",
                    "WILSON",
                    "UNPRECONDITIONED_DWF",
                    "UNPRECONDITIONED_NEF",
                    "UNPRECONDITIONED_WILSON"};
  return static_cast<Family>(action.at("FermAct").choice(names) % 3);
}

std::vector<double> read_per_slice(const Element& coefficient, int ls) {
  std::vector<double> values = coefficient.reals();
  if (values.size() == 1) values.resize(ls, values.front());
  if (std::ssize(values) != ls) coefficient.refuse("must be one number, or one for each slice");
  return values;
}

QuarkAction read_domain_wall(const Element& action, Family family, Deck& deck) {
  const Element fifth = action.find("ChiralParam").value_or(action);
  const int ls = fifth.at("N5").integer(2, max_ls);
  if (ls % 2 != 0) fifth.at("N5").refuse("is odd, which is not supported");
  if (const auto a5 = fifth.find("a5"); a5 && a5->real() != 1) {
    deck.warn(*a5, "has no effect: Chroma's operator, too, always takes 1");
  }
  QuarkAction result =
      QuarkAction::moebius(action.at("Mass").real(), fifth.at("OverMass").real(), ls, 1, 0);
  if (family == Family::moebius) {
    result.b = read_per_slice(action.at("b5"), ls);
    result.c = read_per_slice(action.at("c5"), ls);
    if (result.has_constant_coefficients() && result.b[0] + result.c[0] == 0) {
      action.at("c5").refuse("must not be -b5: with b5 + c5 = 0 the quark does not propagate");
    }
  }
  return result;
}

void read_anisotropy(const Element& group, Family family, QuarkAction& action, Deck& deck) {
  group.pass_over({"t_dir", "xi_0", "nu"});
  if (!group.at("anisoP").boolean()) return;
  const auto nu = group.find("nu");
  action.hop_weights.fill((nu ? nu->positive_real() : 1) / group.at("xi_0").positive_real());
  action.hop_weights.at(group.at("t_dir").integer(0, time_direction)) = 1;
  if (family == Family::moebius) {
    deck.warn(group, "is applied here as it is for DWF, but Chroma's own NEF ignores it");
  }
}

void read_boundary(const Element& action, QuarkAction& result) {
  const Element state = action.find("FermState").value_or(action);
  if (const auto group = state.find("FermionBC")) {
    if (group->at("FermBC").choice({"SIMPLE_FERMBC", "PERIODIC_FERMBC"}) == 1) {
      result.boundary.fill(1);
      return;
    }
  }
  const auto boundary = find_boundary(action);
  if (!boundary) state.refuse("lacks the required <FermionBC> with its <boundary>");
  for (int mu = 0; mu < dimensions; ++mu) {
    const int sign = boundary->coordinate()[mu];
    if (sign != 1 && sign != -1)
      boundary->refuse("has other than 1 and -1, which is not supported");
    result.boundary[mu] = sign;
  }
}

SolverSettings read_solver(const Element& group, Deck& deck) {
  constexpr double tightest = 1e-14;
  group.at("invType").require({"CG_INVERTER"});
  group.pass_over({"MinCG"});
  SolverSettings settings{1, 0};
  // A restart goes on from the first solution, to its own residual.
  for (const auto& residual : {std::optional(group.at("RsdCG")), group.find("RsdCGRestart")}) {
    if (!residual) continue;
    if (residual->positive_real() < tightest) {
      deck.warn(*residual, fmt::format("is beyond double precision; {} is used", tightest));
    }
    if (residual->real() >= 1) residual->refuse("must be less than 1");
    settings.tolerance = std::clamp(residual->real(), tightest, settings.tolerance);
  }
  const auto restart = group.find("MaxCGRestart");
  const double iterations =
      1.0 * group.at("MaxCG").integer(1) + (restart ? restart->integer(0) : 0);
  settings.max_iterations = static_cast<int>(std::min(iterations, 1e9));
  return settings;
}

}  // namespace

Quark read_quark(const Element& parameters, const std::string& name, Deck& deck) {
  const Element group = parameters.at("FermionAction");
  const Family family = read_family(group);
  Quark quark;
  quark.name = name;
  quark.action = family == Family::wilson ? QuarkAction::wilson(quark_mass(group))
                                          : read_domain_wall(group, family, deck);
  if (const auto anisotropy = group.find("AnisoParam")) {
    read_anisotropy(*anisotropy, family, quark.action, deck);
  }
  read_boundary(group, quark.action);
  quark.solver.settings = read_solver(parameters.at("InvertParam"), deck);
  return quark;
}

ObjectName links_of_action(const Element& parameters, const ObjectName& links, Deck& deck) {
  const auto state = parameters.at("FermionAction").find("FermState");
  const bool is_stout =
      state && state->at("Name").choice({"SIMPLE_FERM_STATE", "STOUT_FERM_STATE"}) == 1;
  return is_stout ? stout_state_links(*state, links, deck) : links;
}

}  // namespace modqcd::chroma
