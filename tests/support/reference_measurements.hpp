// The measurements of docs/conventions.md, index by index.
#pragma once

#include <array>
#include <vector>

#include "support/reference_fields.hpp"

namespace reference {

double plaquette(const Torus& torus, const Links& links);
double link_trace(const Links& links);

/// Tr[ Γsink S1(x) Γsource γ5 S2(x)† γ5 ] on every site.
std::vector<Complex> meson_density(const Propagator& first, const Propagator& second,
                                   const SpinMatrix& sink, const SpinMatrix& source);

/// Σ_x exp(-i p·(x - x0)) density(x) on each slice, time counting from x0.
std::vector<Complex> correlator(const Torus& torus, const std::vector<Complex>& density,
                                const std::array<int, 3>& momentum, const Point& origin);

}  // namespace reference
