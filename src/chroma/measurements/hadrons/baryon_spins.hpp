// Each of Chroma's baryons is a sum of traces over three propagators X, Y and Z. With a diquark
// matrix B, a projector T and D(a, b) = Σ_r (X B)(r, a) (B Y)(r, b), whose colours are joined by
// two ε, the direct one is tr(T Z) tr D, and the exchange one tr(T Z D).
#pragma once

#include <string>
#include <vector>

#include "chroma/element.hpp"
#include "kernels/contractions/wick.hpp"

namespace modqcd::chroma {

/// A trace has the flavours of X, Y and Z, and a pairing.
using Traces = std::vector<BaryonContraction>;
inline constexpr std::array<int, 3> direct{0, 1, 2};
inline constexpr std::array<int, 3> exchange{0, 2, 1};

/// The first propagator of a pair is the up quark, and the second the strange one.
namespace flavours {
inline constexpr int u = 0;
inline constexpr int s = 1;
}  // namespace flavours

/// With equal masses, the nucleon and the Δ.
Traces sigma_traces();
Traces sigma_star_traces();

struct Baryon {
  Traces traces;
  SpinMatrix projector;
  SpinMatrix diquark;

  void add_to(BaryonTerms& terms, int channel) const {
    add_baryon_terms(terms, channel, traces, {diquark, diquark, projector});
  }
};

/// The projector or diquark matrix that has this name in Chroma.
SpinMatrix spin_matrix(const std::string& name);
/// From a group with such a <name>, and perhaps a direction <k>.
SpinMatrix read_spin_matrix(const Element& group);

}  // namespace modqcd::chroma
