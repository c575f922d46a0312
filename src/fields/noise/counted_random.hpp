#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string_view>

#include "base/geometry.hpp"

namespace modqcd {

/// Random numbers without a state: each is a function of a seed, a label and a counter. So they
/// depend neither on the layout nor on what else has been drawn.
class CountedRandom {
 public:
  CountedRandom(std::uint64_t seed, std::string_view label);

  [[nodiscard]] std::uint64_t bits(std::uint64_t stream, std::uint64_t counter) const;

  /// (±1 ± i)/√2
  [[nodiscard]] std::complex<double> z2(std::uint64_t stream, SiteIndex site) const;

  /// Entry `index` of a random permutation of 0 … size-1.
  [[nodiscard]] SiteIndex permuted(SiteIndex index, SiteIndex size) const;

  /// A kernel draws the same numbers from Philox{key()}, with the counter {counter, stream, 0, 0}.
  [[nodiscard]] const std::array<std::uint64_t, 2>& key() const { return key_; }

 private:
  std::array<std::uint64_t, 2> key_;
};

}  // namespace modqcd
