#include "bench/launch_overhead.hpp"

#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include "base/errors.hpp"
#include "kernels/dirac/hop_kernel.hpp"

namespace modqcd::bench {
namespace {

/// dirac::Team without Kokkos. The kernel that is timed takes no norm.
struct CudaTeam {
  __device__ int number() const { return blockIdx.x; }
  __device__ char* scratch(int /*bytes*/) const {
    extern __shared__ __align__(16) char shared[];
    return shared;
  }
  template <class Body>
  __device__ void for_each(int count, const Body& body) const {
    for (int i = threadIdx.x; i < count; i += blockDim.x) body(i);
  }
  template <class Body>
  __device__ void for_one_each(int count, const Body& body) const {
    if (threadIdx.x < count) body(threadIdx.x);
  }
  __device__ void barrier() const { __syncthreads(); }
  __device__ void store_sum(float value, double& target) const { atomicAdd(&target, value); }
};

using Hop = dirac::HopSource<SingleFormat, 2, false>;
using Sweep = dirac::SiteSweep<SingleFormat, Hop>;

__global__ void __launch_bounds__(dirac::largest_team, Sweep::teams_per_core)
    plain_hop(const Sweep sweep) {
  sweep(CudaTeam{});
}

}  // namespace

Figures launch_overhead(dirac::SchurOperator& schur, const FiveDimField& in,
                        const FiveDimField& out) {
  dirac::Stencil& stencil = schur.stencil();
  const comm::Communicator& group = stencil.board().lattice().communicator;
  if (group.size() > 1 || in.precision() != SolverPrecision::single || stencil.links().rows() != 2)
    return {};

  const dirac::Finish finish{.matrix = &schur.k()};
  const Hop hop({stencil.board(), stencil.links(), Parity::even, in, out, finish, nullptr});
  const Sweep sweep(hop, out, finish, {0, stencil.shape().sites, nullptr, true});
  const auto time = [&](const auto& launch) {
    constexpr int in_a_row = 4;
    return median_seconds(group, 0,
                          [&] {
                            for (int i = 0; i < in_a_row; ++i) launch();
                          }) /
           in_a_row;
  };
  const auto by_kokkos = [&] { stencil.hop(Parity::even, in, out, finish); };
  const auto by_cuda = [&] {
    plain_hop<<<sweep.teams(), sweep.team_size(), sweep.scratch_bytes(),
                ExecutionSpace().cuda_stream()>>>(sweep);
    if (cudaGetLastError() != cudaSuccess) throw Error("the plain CUDA kernel did not start");
  };
  // As much cache as Kokkos leaves: the teams of a core need under a third of its shared memory.
  cudaFuncSetAttribute(plain_hop, cudaFuncAttributePreferredSharedMemoryCarveout, 28);

  // In turns, since the GPU's clock sinks as it nears its power limit.
  constexpr int turns = 20;
  double kokkos = 0;
  double cuda = 0;
  for (int turn = 0; turn < turns; ++turn) {
    kokkos += time(by_kokkos) / turns;
    cuda += time(by_cuda) / turns;
  }
  return {{"seconds_per_hop_by_kokkos", kokkos},
          {"seconds_per_hop_by_cuda", cuda},
          {"kokkos_overhead", kokkos / cuda - 1}};
}

}  // namespace modqcd::bench

#else

modqcd::bench::Figures modqcd::bench::launch_overhead(dirac::SchurOperator& /*schur*/,
                                                      const FiveDimField& /*in*/,
                                                      const FiveDimField& /*out*/) {
  return {};
}

#endif
