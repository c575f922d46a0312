#include "kernels/dirac/hop_kernel.hpp"
#include "kernels/dirac/local_kernels.hpp"
#include "kernels/dirac/slice_recurrence.hpp"

namespace modqcd::dirac {

template struct Launch<SolverPrecision::full, ComplexRecurrence>;

}  // namespace modqcd::dirac
