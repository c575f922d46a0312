#pragma once

#include "bench/figures.hpp"
#include "kernels/dirac/schur_operator.hpp"

namespace modqcd::bench {

/// What Kokkos costs: times out = K H in as the solver launches it, and the same body launched by
/// plain CUDA. Gives nothing unless it runs in single precision on one rank of a CUDA build.
Figures launch_overhead(dirac::SchurOperator& schur, const FiveDimField& in,
                        const FiveDimField& out);

}  // namespace modqcd::bench
