#pragma once

#include <complex>
#include <vector>

#include "fields/field.hpp"

namespace modqcd {

/// S1(x) γ5 S̄2(x), with S̄ = γ5 S† γ5: a pseudoscalar meson made at the source, with both of its
/// lines open at x. It does not communicate.
PropagatorField open_pseudoscalar(const PropagatorField& first, const PropagatorField& second);

/// Each is [n][time], for the 16 matrices Γ(n).
struct FourQuarkTraces {
  std::vector<std::complex<double>> two_traces;  ///< Σ_x Tr[ Γ L ] Tr[ Γ R ]
  std::vector<std::complex<double>> one_trace;   ///< Σ_x Tr[ Γ L Γ R ]
};

/// Of two open mesons L and R, with time counted from `first_slice`. Collective.
FourQuarkTraces four_quark_traces(const PropagatorField& left, const PropagatorField& right,
                                  int first_slice);

}  // namespace modqcd
