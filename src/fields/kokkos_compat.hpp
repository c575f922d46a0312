// All that differs between versions of Kokkos, compilers and GPU vendors.
#pragma once

#include <Kokkos_Core.hpp>
#include <optional>

/// Before a loop of at most 16 turns whose arrays should live in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define MODQCD_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__NVCC__)
#define MODQCD_UNROLL _Pragma("GCC unroll 16")
#else
#define MODQCD_UNROLL
#endif

namespace modqcd::compat {

/// Holds sqrt, sin and the like for kernels.
#if KOKKOS_VERSION >= 30700
namespace math = Kokkos;
#else
namespace math = Kokkos::Experimental;
#endif

/// Host memory that a GPU copies to and from at full speed; plain memory in a CPU build.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// A queue whose copies run beside the default one's kernels, where there is such a thing.
inline Kokkos::DefaultExecutionSpace concurrent_queue() {
#if KOKKOS_VERSION >= 40000 && \
    (defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL))
  return Kokkos::Experimental::partition_space(Kokkos::DefaultExecutionSpace(), 1)[0];
#else
  return {};
#endif
}

/// For GPU builds. May be called before Kokkos starts.
inline int visible_devices() {
#if defined(KOKKOS_ENABLE_CUDA)
  int count = 0;  // Kokkos' own count aborts where there is no driver
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
#elif KOKKOS_VERSION >= 40300
  return Kokkos::num_devices();
#else
  return 1;
#endif
}

/// The memory of the GPU in use, where the back end tells. Kokkos must be running.
inline std::optional<std::size_t> device_bytes() {
#if defined(KOKKOS_ENABLE_CUDA)
  std::size_t unused = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&unused, &total) == cudaSuccess) return total;
#endif
  return std::nullopt;
}

/// Without warnings, which every rank would repeat.
inline void initialize(std::optional<int> threads, std::optional<int> device) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  if (threads) settings.set_num_threads(*threads);
  if (device) settings.set_device_id(*device);
#else
  Kokkos::InitArguments settings;
  settings.disable_warnings = true;
  settings.num_threads = threads.value_or(-1);
  settings.device_id = device.value_or(-1);
#endif
  Kokkos::initialize(settings);
}

}  // namespace modqcd::compat
