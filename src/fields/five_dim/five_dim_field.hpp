#pragma once

#include <array>
#include <cstddef>

#include "base/solver_settings.hpp"
#include "fields/five_dim/device_buffer.hpp"

namespace modqcd {

inline constexpr int max_batch = 12;

/// One number for each right-hand side of a batch.
using PerColumn = std::array<double, max_batch>;

constexpr PerColumn for_all_columns(double value) {
  PerColumn result{};
  result.fill(value);
  return result;
}

/// How the lanes of a vector are shared out: `columns` right-hand sides, fastest, times `parts`
/// equal stretches of the fifth dimension. Every lane then uses the same links, and the hop needs
/// no shuffles. On a GPU both are 1.
struct LaneLayout {
  int columns;
  int parts;

  [[nodiscard]] constexpr int lanes() const { return columns * parts; }
  /// The length of one part. The last part is padded with slices that stay zero.
  [[nodiscard]] constexpr int slices(int ls) const { return (ls + parts - 1) / parts; }
};

LaneLayout lane_layout(SolverPrecision precision);

struct FiveDimShape {
  int sites;  ///< of one parity
  int ls;
  int bundles;  ///< of the right-hand sides that share a vector
};

/// A batch of 5D fermions on the sites of one parity. This is a handle: copies share the data.
/// Kernels reach the numbers through five_dim_view.hpp.
class FiveDimField {
 public:
  /// All zeros.
  FiveDimField(const FiveDimShape& shape, SolverPrecision precision);

  static std::size_t bytes_needed(const FiveDimShape& shape, SolverPrecision precision);

  [[nodiscard]] const FiveDimShape& shape() const { return shape_; }
  [[nodiscard]] SolverPrecision precision() const { return precision_; }
  [[nodiscard]] const DeviceBuffer& words() const { return words_; }
  /// Empty except in half precision.
  [[nodiscard]] const DeviceBuffer& scales() const { return scales_; }

  /// Whether the next kernel will not find it in a CPU's cache anyway.
  [[nodiscard]] bool outgrows_cache() const { return outgrows_cache_; }

  void set_zero() const;

 private:
  FiveDimShape shape_;
  SolverPrecision precision_;
  DeviceBuffer words_;
  DeviceBuffer scales_;
  bool outgrows_cache_ = true;
};

}  // namespace modqcd
