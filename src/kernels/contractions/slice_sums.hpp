// Contractions whose quarks are each summed over a time slice by themselves. All are collective.
#pragma once

#include <complex>
#include <vector>

#include "fields/field.hpp"
#include "kernels/contractions/momentum_projection.hpp"

namespace modqcd {

/// Gives Σ_x exp(-i p·(x - x0)) S(x) on each slice. Every rank gets all of it, as a propagator on a
/// lattice with one site a slice. Contracting such propagators gives a wall sink.
PropagatorField wall_sink(const PropagatorField& propagator, const Momentum& momentum,
                          const Coordinate& origin);

/// Each is [momentum][time from x0].
struct TwoPionDiagrams {
  std::vector<std::complex<double>> direct;
  std::vector<std::complex<double>> crossed;
};

/// With M_ij(p) = Σ_x exp(-i p·(x - x0)) S_i(x)† S_j(x), the direct diagram is
/// Tr M_11(p) Tr M_22(-p) and the crossed one Tr[ M_12(p) M_21(-p) ].
TwoPionDiagrams two_pion_diagrams(const PropagatorField& first, const PropagatorField& second,
                                  const Projection& projection);

}  // namespace modqcd
