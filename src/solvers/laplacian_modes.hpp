#pragma once

#include <functional>
#include <vector>

#include "kernels/distillation/slice_vectors.hpp"

namespace modqcd {

/// The lowest eigenpairs of 6 - H on each time slice.
struct LaplacianModes {
  SliceVectors vectors;
  std::vector<double> values;     ///< [slice][vector], rising
  std::vector<double> residuals;  ///< |(6 - H) v - λ v|, likewise
  int applications = 0;           ///< of the operator, to each vector
};

/// The vectors, with their phases, are the same on every layout. `between_steps` may throw. Throws
/// a SolveError if they do not converge. Collective.
LaplacianModes lowest_laplacian_modes(const GaugeField& links, int count,
                                      const std::function<void()>& between_steps);

/// The complex numbers on each site that it needs beside its result.
int laplacian_working_components(int count);

}  // namespace modqcd
