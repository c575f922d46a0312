#pragma once

#include <array>
#include <complex>
#include <span>
#include <vector>

#include "base/quark_action.hpp"
#include "fields/algebra/gamma.hpp"
#include "kernels/contractions/momentum_projection.hpp"

namespace modqcd {

/// What the conserved current is made of. The action's b and c are constant.
struct CurrentIngredients {
  const GaugeField& links;
  const QuarkAction& action;
  /// In turns: the part of the action's boundary phases that the fields have spread over the links.
  std::array<double, dimensions> twist;
  std::span<const PropagatorField> slices;  ///< ψ_s
  const PropagatorField& source;            ///< η
};

struct CurrentChannel {
  int direction;
  Gamma source;
};

/// Σ_x exp(-i p·(x - x0)) Tr[ v_μ(x) Γsource γ5 ] as [channel][momentum][time from x0], on every
/// rank. docs/conventions.md defines v. Collective.
std::vector<std::complex<double>> conserved_vector_correlators(
    const CurrentIngredients& quark, std::span<const CurrentChannel> channels,
    const Projection& projection);

/// The complex numbers on each site that it needs, at most.
int conserved_vector_components();

}  // namespace modqcd
