#include "kernels/dirac/hop_kernel.hpp"
#include "kernels/dirac/local_kernels.hpp"
#include "kernels/dirac/pack_kernel.hpp"

template struct modqcd::dirac::HaloKernels<modqcd::SolverPrecision::full>;
template struct modqcd::dirac::Launch<modqcd::SolverPrecision::full, false>;
