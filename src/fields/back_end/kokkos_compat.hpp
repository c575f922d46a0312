// All that differs between versions of Kokkos.
#pragma once

#include <Kokkos_Core.hpp>
#include <optional>

#include "fields/back_end/gpu_vendor.hpp"

namespace modqcd::compat {

/// Holds sqrt, sin and the like for kernels.
#if KOKKOS_VERSION >= 30700
namespace math = Kokkos;
#else
namespace math = Kokkos::Experimental;
#endif

/// A queue whose copies run beside the default one's kernels, where there is such a thing.
inline Kokkos::DefaultExecutionSpace concurrent_queue() {
#if KOKKOS_VERSION >= 40000 && defined(MODQCD_FOR_GPU)
  return Kokkos::Experimental::partition_space(Kokkos::DefaultExecutionSpace(), 1)[0];
#else
  return {};
#endif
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
