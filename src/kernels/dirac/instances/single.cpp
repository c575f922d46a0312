#include "kernels/dirac/hop_kernel.hpp"
#include "kernels/dirac/local_kernels.hpp"
#include "kernels/dirac/pack_kernel.hpp"
#include "kernels/dirac/slice_recurrence.hpp"

namespace modqcd::dirac {

template struct HaloKernels<SolverPrecision::single>;
template struct Launch<SolverPrecision::single, RealRecurrence>;

}  // namespace modqcd::dirac
