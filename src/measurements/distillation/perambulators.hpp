#pragma once

#include <string>

#include "kernels/distillation/slice_vectors.hpp"
#include "measurements/distillation/distillation_source.hpp"

namespace modqcd {

/// The time slices of τ that one rank holds.
struct Perambulator {
  /// All zeros, with `size` rows and columns.
  Perambulator(const Lattice& lattice, int size);

  [[nodiscard]] int first_slice() const { return slices.origin[time_direction]; }
  [[nodiscard]] int slice_count() const { return slices.extents[time_direction]; }

  Box slices;  ///< from slices_of()
  /// From the first slice. Rows and columns are numbered N × spin + vector.
  SliceMatrices matrices;
};

/// τ(t) = V(t)† S of one quark, for each step of a distillation source. However many measurements
/// ask for the same pair, it is solved once.
class Perambulators {
 public:
  Perambulators(const Parameter& quark, const Parameter& source, TaskSetup& setup);

  [[nodiscard]] const DistillationSource& source() const { return source_; }

  /// Names the Perambulator on the source's step `index`.
  [[nodiscard]] ObjectName matrices(int index) const { return {task_, index}; }

 private:
  const DistillationSource& source_;
  std::string task_;
};

}  // namespace modqcd
