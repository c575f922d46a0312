#include "kernels/dirac/hop_kernel.hpp"
#include "kernels/dirac/local_kernels.hpp"

template struct modqcd::dirac::Launch<modqcd::SolverPrecision::full, true>;
