#include "chroma/measurements/quarks/fermion_action.hpp"

#include <fmt/format.h>

#include <numbers>

#include "chroma/measurements/gauge/link_smearing.hpp"
#include "io/text.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd::chroma {
namespace {

enum class Family { shamir, moebius, wilson, clover };

/// The preconditioning, with which a name begins, does not change a propagator.
Family read_family(const Element& name) {
  constexpr std::array families{"DWF", "NEF", "WILSON", "CLOVER"};
  for (const std::string start :
       {"", "UNPRECONDITIONED_", "SEOPREC_", "UNPREC_SPACE_CPREC_TIME_",
        "ILUPREC_SPACE_CPREC_TIME_", "ILU2PREC_SPACE_CPREC_TIME_", "EO3DPREC_SPACE_CPREC_TIME_"}) {
    for (std::size_t family = 0; family < families.size(); ++family) {
      if (name.text() == start + families[family]) return static_cast<Family>(family);
    }
  }
  name.refuse(
      fmt::format("is {}, which is not supported; modqcd has DWF, NEF, WILSON and CLOVER, "
                  "with any preconditioning",
                  io::printable(name.text())));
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

/// Nothing for an isotropic action.
std::optional<Anisotropy> read_anisotropy(const Element& action) {
  const auto group = action.find("AnisoParam");
  if (!group) return std::nullopt;
  group->pass_over({"t_dir", "xi_0", "nu"});
  if (!group->at("anisoP").boolean()) return std::nullopt;
  const auto nu = group->find("nu");
  return Anisotropy{group->at("xi_0").positive_real(), nu ? nu->positive_real() : 1,
                    group->at("t_dir").integer(0, time_direction)};
}

QuarkAction read_clover(const Element& action, const std::optional<Anisotropy>& anisotropy) {
  action.pass_over({"clovCoeff", "clovCoeffR", "clovCoeffT", "u0", "MaxNorm"});
  if (const auto twisted = action.find("TwistedM"); twisted && twisted->real() != 0) {
    twisted->refuse("is not 0, but twisted-mass quarks are not supported");
  }
  if (!anisotropy) return QuarkAction::clover(quark_mass(action), action.at("clovCoeff").real());
  return QuarkAction::clover(quark_mass(action), action.at("clovCoeffR").real(),
                             action.at("clovCoeffT").real(), *anisotropy);
}

QuarkAction read_operator(const Element& action, Deck& deck) {
  const Family family = read_family(action.at("FermAct"));
  const std::optional<Anisotropy> anisotropy = read_anisotropy(action);
  if (family == Family::wilson) action.pass_over({"N5", "OverMass"});
  if (family == Family::clover) return read_clover(action, anisotropy);
  QuarkAction result = family == Family::wilson ? QuarkAction::wilson(quark_mass(action))
                                                : read_domain_wall(action, family, deck);
  if (anisotropy) result.hop_weights = anisotropy->hop_weights();
  if (anisotropy && family == Family::moebius) {
    deck.warn(action.at("AnisoParam"),
              "is applied here as it is for DWF, but Chroma's own NEF ignores it");
  }
  return result;
}

std::array<double, dimensions> read_twist(const Element& condition) {
  const Element phases = condition.at("phases_by_pi");
  const Element directions = condition.at("phases_dir");
  if (phases.reals().size() != 3) phases.refuse("must be three numbers");
  std::array<double, dimensions> turns{};
  for (int i = 0; i < 3; ++i) {
    const int mu = directions.triple()[i];
    if (mu < 0 || mu >= dimensions) directions.refuse("must be three directions from 0 to 3");
    turns[mu] += phases.reals()[i] / 2;
  }
  return turns;
}

void read_boundary(const Element& parent, FermionState& result) {
  const Element state = parent.find("FermState").value_or(parent);
  if (const auto condition = state.find("FermionBC")) {
    const Element type = condition->at("FermBC");
    type.require({"SIMPLE_FERMBC", "PERIODIC_FERMBC", "TWISTED_FERMBC"});
    if (type.text() == "PERIODIC_FERMBC") return;
    if (type.text() == "TWISTED_FERMBC") result.twist = read_twist(*condition);
  }
  const auto boundary = find_boundary(parent);
  if (!boundary) state.refuse("lacks the required <FermionBC> with its <boundary>");
  result.boundary = boundary->coordinate();
  for (const int factor : result.boundary) {
    if (std::abs(factor) > 1)
      boundary->refuse("has a value other than 1, -1 and 0, which is not supported");
  }
}

}  // namespace

FermionState FermionState::read(const Element& parent, Deck& deck) {
  FermionState result;
  deck.attempt([&] {
    const auto state = parent.find("FermState");
    if (state && state->at("Name").choice({"SIMPLE_FERM_STATE", "STOUT_FERM_STATE"}) == 1) {
      result.links = read_stout_state(*state);
    }
  });
  deck.attempt([&] { read_boundary(parent, result); });
  if (result.links.smearing.steps > 0 && result.twist != FermionState{}.twist) {
    deck.warn(parent.at("FermState"),
              "has a twist, which modqcd applies once; Chroma applies it again at each level of "
              "smearing");
  }
  return result;
}

Quark read_action(const Element& group, const FermionState& state, Deck& deck) {
  Quark quark;
  deck.attempt([&] { quark.action = read_operator(group, deck); });
  quark.twist = state.twist;
  for (int mu = 0; mu < dimensions; ++mu) {
    quark.action.boundary[mu] =
        std::polar(1.0, 2 * std::numbers::pi * state.twist[mu]) * (1.0 * state.boundary[mu]);
  }
  return quark;
}

}  // namespace modqcd::chroma
