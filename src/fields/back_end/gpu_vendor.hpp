// All that is specific to a GPU vendor or to its compiler. A back end that is not named here takes
// the defaults.
#pragma once

#include <Kokkos_Core.hpp>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/errors.hpp"

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define MODQCD_FOR_GPU
#endif

/// Before a loop of at most 16 turns whose arrays should live in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define MODQCD_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__NVCC__)
#define MODQCD_UNROLL _Pragma("GCC unroll 16")
#else
#define MODQCD_UNROLL
#endif

/// Before a loop whose body is so long that copies of it would only crowd the instruction cache.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define MODQCD_KEEP_LOOP _Pragma("unroll 1")
#else
#define MODQCD_KEEP_LOOP
#endif

// Lets kernels call Random123, if that is included after this file.
#ifndef R123_CUDA_DEVICE
#define R123_CUDA_DEVICE KOKKOS_FUNCTION
#endif
#if defined(KOKKOS_ENABLE_HIP) && !defined(R123_USE_SSE)  // a GPU's pass sees the host's __SSE2__
#define R123_USE_SSE 0
#endif
#ifdef __SYCL_DEVICE_ONLY__  // which has no integers of 128 bits
#define R123_USE_GNU_UINT128 0
#define R123_USE_MULHILO64_C99 1
#endif

namespace modqcd {

/// Whether kernels run on a GPU. That the host can reach their memory says nothing about it: on an
/// MI300A it can, and with CUDA's unified memory.
#ifdef MODQCD_FOR_GPU
inline constexpr bool runs_on_gpu = true;
#else
inline constexpr bool runs_on_gpu = false;
#endif
static_assert(runs_on_gpu !=
                  std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>,
              "Kokkos must run on the host, or through CUDA, HIP or SYCL");

}  // namespace modqcd

namespace modqcd::vendor {

/// Host memory that a GPU copies to and from at full speed; plain memory in a CPU build.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// For GPU builds. May be called before Kokkos starts.
inline int visible_devices() {
#if defined(KOKKOS_ENABLE_CUDA)
  int count = 0;  // Kokkos' own count aborts where there is no driver
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
#elif defined(KOKKOS_ENABLE_HIP)
  int count = 0;
  return hipGetDeviceCount(&count) == hipSuccess ? count : 0;
#elif KOKKOS_VERSION >= 40300
  return Kokkos::num_devices();
#else
  return 1;
#endif
}

struct DeviceMemory {
  std::size_t total = 0;
  std::size_t unused = 0;
};

/// The bytes of the GPU in use, where the back end tells. Kokkos must be running.
inline std::optional<DeviceMemory> device_memory() {
  [[maybe_unused]] DeviceMemory memory;
#if defined(KOKKOS_ENABLE_CUDA)
  if (cudaMemGetInfo(&memory.unused, &memory.total) == cudaSuccess) return memory;
#elif defined(KOKKOS_ENABLE_HIP)
  if (hipMemGetInfo(&memory.unused, &memory.total) == hipSuccess) return memory;
#endif
  return std::nullopt;
}

inline std::optional<std::size_t> device_bytes() {
  const std::optional<DeviceMemory> memory = device_memory();
  return memory ? std::optional(memory->total) : std::nullopt;
}

/// The functions by which MPI libraries say that they can send from this GPU's memory.
inline std::vector<std::string> mpi_queries() {
#if defined(KOKKOS_ENABLE_CUDA)
  return {"MPIX_Query_cuda_support"};
#elif defined(KOKKOS_ENABLE_HIP)
  return {"MPIX_Query_hip_support", "MPIX_Query_rocm_support"};
#else
  return {};
#endif
}

/// For the end of a team's work. Kokkos' CUDA and HIP back ends start a block for each team, yet
/// wrap it in a loop over teams, whose state costs registers. Leaving here shows that there is no
/// second turn.
KOKKOS_FORCEINLINE_FUNCTION void end_of_team([[maybe_unused]] int teams) {
#ifdef __CUDA_ARCH__
  if (gridDim.x != static_cast<unsigned>(teams)) __trap();
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
#elif defined(__HIP_DEVICE_COMPILE__)
  if (gridDim.x != static_cast<unsigned>(teams)) __builtin_trap();
  __builtin_amdgcn_endpgm();
#endif
}

#ifdef KOKKOS_ENABLE_CUDA
#define MODQCD_HAS_NATIVE_LAUNCH

/// dirac::Team without Kokkos, for kernels that take no norm.
struct NativeTeam {
  __device__ int number() const { return blockIdx.x; }
  __device__ int rank() const { return threadIdx.x; }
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

template <int LargestTeam, class Kernel>
__global__ void __launch_bounds__(LargestTeam, Kernel::teams_per_core)
    native_kernel(const Kernel kernel) {
  kernel(NativeTeam{});
}

/// dirac::launch_teams without Kokkos. It serves only to measure what Kokkos costs.
template <int LargestTeam, class Kernel>
void launch_natively(const Kernel& kernel) {
  // As much cache as Kokkos leaves: the teams of a core need under a third of its shared memory.
  [[maybe_unused]] static const cudaError_t set_once = cudaFuncSetAttribute(
      native_kernel<LargestTeam, Kernel>, cudaFuncAttributePreferredSharedMemoryCarveout, 28);
  const cudaStream_t queue = Kokkos::Cuda().cuda_stream();
  native_kernel<LargestTeam, Kernel>
      <<<kernel.teams(), kernel.team_size(), kernel.scratch_bytes(), queue>>>(kernel);
  if (cudaGetLastError() != cudaSuccess) throw Error("the plain CUDA kernel did not start");
}
#endif

}  // namespace modqcd::vendor
