#pragma once

#include <memory>

#include "fields/five_dim/fermion_block.hpp"

namespace modqcd {

/// The sums that the teams of a kernel leave, as a device array [row][column], and their totals.
/// Nothing here is collective.
class PartialSums {
 public:
  PartialSums();
  ~PartialSums();

  /// An array with room for so many rows and columns, for a kernel to fill.
  [[nodiscard]] double* room_for(int rows, int columns);
  /// Starts to add up the first rows.
  void start_adding(int rows, int columns);
  /// Waits for that, but not for the kernels that were launched since.
  [[nodiscard]] PerColumn totals() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace modqcd
