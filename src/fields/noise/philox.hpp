// Users' sources and chains must stay the same in later releases: change nothing that alters a
// number.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>

#include "fields/algebra/complex.hpp"
#include "fields/back_end/kokkos_compat.hpp"

// After gpu_vendor.hpp, which prepares it for kernels.
#include <Random123/philox.h>

namespace modqcd {

/// Box and Muller's method, on two uniform numbers. Both parts have variance 1.
KOKKOS_INLINE_FUNCTION ComplexDouble gaussian(double first, double second) {
  const double radius = compat::math::sqrt(-2 * compat::math::log(first));
  const double angle = 2 * std::numbers::pi * second;
  return {radius * compat::math::cos(angle), radius * compat::math::sin(angle)};
}

/// Random numbers for kernels and for the host. Each is a function of the key and of a counter.
/// With the global site in the counter, noise does not depend on the layout.
struct Philox {
  using Words = std::array<std::uint64_t, 4>;

  std::array<std::uint64_t, 2> key;

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Words bits(const Words& counter) const {
    const r123::Philox4x64::ctr_type input{{counter[0], counter[1], counter[2], counter[3]}};
    const r123::Philox4x64::key_type secret{{key[0], key[1]}};
    const r123::Philox4x64::ctr_type output = r123::Philox4x64()(input, secret);
    return {output.v[0], output.v[1], output.v[2], output.v[3]};
  }

  /// In (0, 1).
  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::array<double, 4> uniforms(const Words& counter) const {
    const Words words = bits(counter);
    std::array<double, 4> result{};
    MODQCD_UNROLL
    for (int i = 0; i < 4; ++i) result[i] = (static_cast<double>(words[i] >> 12) + 0.5) * 0x1p-52;
    return result;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION std::array<ComplexDouble, 2> gaussians(
      const Words& counter) const {
    const std::array<double, 4> numbers = uniforms(counter);
    return {gaussian(numbers[0], numbers[1]), gaussian(numbers[2], numbers[3])};
  }

  /// (±1 ± i)/√2
  [[nodiscard]] KOKKOS_INLINE_FUNCTION ComplexDouble z2(const Words& counter) const {
    constexpr double size = std::numbers::sqrt2 / 2;
    const std::uint64_t signs = bits(counter)[0];
    return {(signs & 1) != 0 ? -size : size, (signs & 2) != 0 ? -size : size};
  }
};

}  // namespace modqcd
