#pragma once

#include <complex>
#include <span>
#include <vector>

#include "fields/field.hpp"
#include "kernels/contractions/baryon_terms.hpp"
#include "kernels/contractions/momentum_projection.hpp"

/// `quarks` has one propagator for each flavour that the terms name.
namespace modqcd {

/// Sums the terms with exp(-i p·(x - x0)) over each slice. Every rank gets the result as
/// [channel][momentum][time from x0], without any sign for the time boundary. Collective.
std::vector<std::complex<double>> baryon_correlators(std::span<const PropagatorField> quarks,
                                                     const BaryonTerms& terms,
                                                     const Projection& projection);

/// M(x)† on one global time slice and 0 elsewhere, where a change δS of the propagator of `flavour`
/// changes the first channel's terms by Tr[ M(x) δS(x) ].
PropagatorField baryon_derivative_adjoint(std::span<const PropagatorField> quarks,
                                          const BaryonTerms& terms, int flavour, int slice);

}  // namespace modqcd
