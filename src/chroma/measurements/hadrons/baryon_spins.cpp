#include "chroma/measurements/hadrons/baryon_spins.hpp"

#include <map>

namespace modqcd::chroma {
namespace {

using namespace std::complex_literals;
using flavours::s;
using flavours::u;

/// `k` is the direction of those that have one, from 1 for x.
std::map<std::string, SpinMatrix> spin_matrices(int k = 1) {
  const SpinMatrix upper{{0.5, Gamma{}}, {0.5, gamma_t}};
  const SpinMatrix lower{{0.5, Gamma{}}, {-0.5, gamma_t}};
  const SpinMatrix spin{{-1i, gamma_x * gamma_y}};
  const SpinMatrix spin_up{{1, Gamma{}}, spin.front()};
  const SpinMatrix negative{{-1, Gamma{}}};
  const SpinMatrix c{{1, gamma_y * gamma_t}};
  const SpinMatrix c5{{1, gamma_x * gamma_z}};
  const SpinMatrix t{{1, gamma_t}};
  const SpinMatrix minus{{0.5, gamma_y}, {0.5i, gamma_x}};
  // C γk and C γt γk, each with the sign that makes it one of the numbered matrices.
  const int bit = 1 << (k - 1);
  const SpinMatrix ck{{1, numbered_gamma(10 ^ bit)}};
  const SpinMatrix ctk{{1, numbered_gamma(2 ^ bit)}};
  return {{"NR", upper},
          {"NRnegPar", lower},
          {"Tunpol", upper},
          {"TunpolNegPar", lower},
          {"Tpol", spin * upper},
          {"TpolNegPar", negative * spin * lower},
          {"Tmixed", spin_up * upper},
          {"TmixedNegPar", spin_up * lower},
          {"C", c},
          {"CNR", c * upper},
          {"Cg5", c5},
          {"Cg5g4", negative * c5 * t},
          {"Cg5NR", c5 * upper},
          {"Cg5NRnegPar", c5 * lower},
          {"Cgm", c * minus},
          {"Cg4m", c * t * minus},
          {"CgmNR", c * minus * upper},
          {"Cgk", ck},
          {"Cg4gk", ctk},
          {"CgkNR", ck * upper}};
}

}  // namespace

Traces sigma_traces() {
  return baryon_contractions({{{1, {s, u, u}}}});
}

Traces sigma_star_traces() {
  return {{2, {s, u, u}, direct},
          {2, {s, u, u}, exchange},
          {2, {u, s, u}, exchange},
          {2, {u, u, s}, exchange},
          {1, {u, u, s}, direct}};
}

SpinMatrix spin_matrix(const std::string& name) {
  return spin_matrices().at(name);
}

SpinMatrix read_spin_matrix(const Element& group) {
  const Element name = group.at("name");
  const bool has_direction = name.text().find("gk") != std::string::npos;
  const auto matrices = spin_matrices(has_direction ? group.at("k").integer(1, 3) : 1);
  Names names;
  for (const auto& known : matrices) names.push_back(known.first);
  name.require(names);
  return matrices.at(name.text());
}

}  // namespace modqcd::chroma
