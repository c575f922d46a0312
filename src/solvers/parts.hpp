#pragma once

#include <algorithm>

#include "fields/back_end/runtime.hpp"
#include "fields/five_dim/fermion_block.hpp"

namespace modqcd {

/// The columns that an operator best takes at a time. More would only take more memory, but a CPU
/// group has many small boxes, so its messages are worth sharing among a few.
constexpr int best_batch(bool is_gpu) {
  return is_gpu ? 1 : 4;
}

inline int best_batch() {
  static const int columns = best_batch(back_end().is_gpu);
  return columns;
}

/// Calls use(first, count) for stretches of up to `batch` among so many columns.
template <class Use>
void for_each_batch(int columns, int batch, const Use& use) {
  for (int first = 0; first < columns; first += batch) use(first, std::min(batch, columns - first));
}

/// Picks the same few columns from any block.
struct Part {
  int first;
  int count;

  FermionBlock operator()(const FermionBlock& block) const { return block.columns(first, count); }

  [[nodiscard]] bool has(int column) const { return column >= first && column < first + count; }

  /// Puts the numbers of this part's columns among those of all.
  void put(const PerColumn& own, PerColumn& all) const {
    std::copy_n(own.begin(), count, all.begin() + first);
  }
};

/// Calls use(part) for the parts of best_batch() columns that make up a block.
template <class Use>
void for_each_part(const FermionBlock& block, const Use& use) {
  for_each_batch(block.columns(), best_batch(), [&](int first, int count) {
    use(Part{first, count});
  });
}

}  // namespace modqcd
