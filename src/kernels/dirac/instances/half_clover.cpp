#include "kernels/dirac/clover_product.hpp"
#include "kernels/dirac/hop_kernel.hpp"
#include "kernels/dirac/local_kernels.hpp"

namespace modqcd::dirac {

template struct Launch<SolverPrecision::half, CloverProduct>;

}  // namespace modqcd::dirac
