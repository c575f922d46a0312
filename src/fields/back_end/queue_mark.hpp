#pragma once

#include "fields/back_end/gpu_vendor.hpp"

namespace modqcd::vendor {

/// A place in the queue of kernels. The host can wait for the kernels before it while those after
/// it go on. Other back ends than CUDA and HIP wait for all kernels.
class QueueMark {
 public:
  QueueMark(const QueueMark&) = delete;
  QueueMark& operator=(const QueueMark&) = delete;

#if defined(KOKKOS_ENABLE_CUDA)
  QueueMark() {
    check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming));
  }
  ~QueueMark() {
    cudaEventDestroy(event_);
  }
  void set() const {
    check(cudaEventRecord(event_, Kokkos::Cuda().cuda_stream()));
  }
  void wait() const {
    check(cudaEventSynchronize(event_));
  }

 private:
  static void check(cudaError_t status) {
    if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
  }
  cudaEvent_t event_{};
#elif defined(KOKKOS_ENABLE_HIP)
  QueueMark() {
    check(hipEventCreateWithFlags(&event_, hipEventDisableTiming));
  }
  ~QueueMark() {
    static_cast<void>(hipEventDestroy(event_));
  }
  void set() const {
    check(hipEventRecord(event_, Kokkos::HIP().hip_stream()));
  }
  void wait() const {
    check(hipEventSynchronize(event_));
  }

 private:
  static void check(hipError_t status) {
    if (status != hipSuccess) throw Error(hipGetErrorString(status));
  }
  hipEvent_t event_{};
#else
  QueueMark() = default;
  ~QueueMark() = default;
  void set() const {}
  void wait() const {
    queue_.fence();
  }

 private:
  Kokkos::DefaultExecutionSpace queue_;
#endif
};

}  // namespace modqcd::vendor
