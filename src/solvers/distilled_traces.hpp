#pragma once

#include <complex>
#include <span>
#include <vector>

#include "kernels/contractions/meson.hpp"
#include "kernels/distillation/slice_vectors.hpp"

namespace modqcd {

/// Tr[ Γsink Φ(t) τ1(t) Γsource Φ(t0)† γ5 τ2(t)† γ5 ] as [pair][time from t0], on every rank. The
/// perambulators' rows and columns are numbered N × spin + vector. Each slice of them is on
/// one rank, and this rank's start at `first_slice`. Collective.
std::vector<std::complex<double>> distilled_mesons(const SliceMatrices& first,
                                                   const SliceMatrices& second, int first_slice,
                                                   const SliceMatrices& elementals,
                                                   std::span<const GammaPair> pairs,
                                                   int source_time, const Lattice& lattice);

}  // namespace modqcd
