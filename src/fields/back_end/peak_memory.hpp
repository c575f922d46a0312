#pragma once

#include <cstddef>

namespace modqcd {

/// Watches how much of the back end's memory this rank takes. One may live at a time, and it needs
/// a running Runtime.
class PeakMemory {
 public:
  PeakMemory();
  PeakMemory(const PeakMemory&) = delete;
  PeakMemory& operator=(const PeakMemory&) = delete;
  ~PeakMemory();

  /// The most so far. On a GPU that is all that its driver has handed out, also to other processes.
  /// Elsewhere it is what Kokkos has allocated since this was made.
  [[nodiscard]] std::size_t bytes() const;
};

}  // namespace modqcd
