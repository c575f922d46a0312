#pragma once

#include "bench/figures.hpp"
#include "kernels/dirac/quark_operator.hpp"

namespace modqcd::bench {

/// What Kokkos costs: times out = K H in as the solver launches it, and the same body launched in
/// the GPU vendor's own way. Gives nothing unless the back end has such a launch, and this runs for
/// a domain-wall quark in single precision on one rank.
Figures launch_overhead(QuarkOperator& d, const FermionBlock& in, const FermionBlock& out);

}  // namespace modqcd::bench
