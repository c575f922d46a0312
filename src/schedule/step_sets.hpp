#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace modqcd {

/// Disjoint sets of steps, each known by its first member.
class StepSets {
 public:
  explicit StepSets(std::size_t steps) : parent_(steps) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  int first(int step) {
    while (parent_[step] != step) step = parent_[step] = parent_[parent_[step]];
    return step;
  }

  void join(int a, int b) {
    const int first_a = first(a);
    const int first_b = first(b);
    parent_[std::max(first_a, first_b)] = std::min(first_a, first_b);
  }

 private:
  std::vector<int> parent_;
};

}  // namespace modqcd
