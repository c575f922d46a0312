#pragma once

#include "bench/figures.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"

namespace modqcd::bench {

/// What Kokkos costs: times out = K H in as the solver launches it, and the same body launched in
/// the GPU vendor's own way. Gives nothing unless the back end has such a launch, and this runs in
/// single precision on one rank.
Figures launch_overhead(DomainWallOperator& d, const FermionBlock& in, const FermionBlock& out);

}  // namespace modqcd::bench
