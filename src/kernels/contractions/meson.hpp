#pragma once

#include <complex>
#include <span>
#include <vector>

#include "fields/algebra/gamma.hpp"
#include "fields/field.hpp"
#include "kernels/contractions/momentum_projection.hpp"

namespace modqcd {

struct GammaPair {
  Gamma sink;
  Gamma source;
};

/// Σ_x exp(-i p·(x - x0)) Tr[ Γsink S1(x) Γsource γ5 S2(x)† γ5 ] as [pair][momentum][time from x0],
/// on every rank. Collective.
std::vector<std::complex<double>> meson_correlators(const PropagatorField& first,
                                                    const PropagatorField& second,
                                                    std::span<const GammaPair> pairs,
                                                    const Projection& projection);

}  // namespace modqcd
