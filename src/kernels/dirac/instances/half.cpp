#include "kernels/dirac/hop_kernel.hpp"
#include "kernels/dirac/local_kernels.hpp"
#include "kernels/dirac/pack_kernel.hpp"
#include "kernels/dirac/slice_recurrence.hpp"

namespace modqcd::dirac {

template struct HaloKernels<SolverPrecision::half>;
template struct Launch<SolverPrecision::half, RealRecurrence>;

}  // namespace modqcd::dirac
