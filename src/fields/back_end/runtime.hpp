#pragma once

#include <optional>
#include <string>

namespace modqcd {

struct RuntimeSettings {
  /// Host threads of this rank. By default OMP_NUM_THREADS, or else one for each core it may use.
  std::optional<int> threads{};
  /// This rank's place among those of its node that use a GPU. It takes the visible GPU of that
  /// number, counting round if there are fewer.
  int device_slot = 0;
};

/// Keeps Kokkos running. A process makes one, before any field, and destroys it after the last.
class Runtime {
 public:
  explicit Runtime(const RuntimeSettings& settings = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// The number of the GPU in use; none in a CPU build.
  [[nodiscard]] std::optional<int> device() const { return device_; }
  /// That GPU's memory, where it is known.
  [[nodiscard]] std::optional<std::size_t> device_bytes() const { return device_bytes_; }
  [[nodiscard]] int host_threads() const { return host_threads_; }
  /// Such as "OpenMP, 2 threads" or "Cuda, GPU 0".
  [[nodiscard]] std::string description() const;

 private:
  int host_threads_ = 1;
  std::optional<int> device_;
  std::optional<std::size_t> device_bytes_;
};

/// What this executable was built for. Known without a Runtime.
struct BackEnd {
  std::string name;  ///< Kokkos' own: "Serial", "OpenMP", "Cuda" and so on
  std::string kokkos_version;
  bool is_gpu = false;
};

BackEnd back_end();

/// Returns when all kernels that were launched have finished.
void wait_for_kernels();

}  // namespace modqcd
