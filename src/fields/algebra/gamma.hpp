#pragma once

#include <complex>
#include <optional>
#include <string>
#include <string_view>

namespace modqcd {

/// A product of the gamma matrices of docs/conventions.md; by default the identity. Row r has one
/// entry, in column r xor `flip`: i^`power_of_i`, negated once for each bit in r and `signs`.
struct Gamma {
  int flip = 0;
  int signs = 0;
  int power_of_i = 0;

  [[nodiscard]] constexpr int column(int row) const { return row ^ flip; }

  /// The entry of this row, as a power of i.
  [[nodiscard]] constexpr int power_in_row(int row) const {
    const int common = row & signs;
    return (power_of_i + (common == 1 || common == 2 ? 2 : 0)) % 4;
  }

  [[nodiscard]] std::complex<double> entry_in_row(int row) const;

  friend constexpr Gamma operator*(const Gamma& a, const Gamma& b) {
    return {a.flip ^ b.flip, a.signs ^ b.signs, (a.power_of_i + b.power_in_row(a.flip)) % 4};
  }

  bool operator==(const Gamma&) const = default;
};

/// Γ†. Each of these matrices is unitary and squares to ±1, so Γ† is ±Γ.
constexpr Gamma adjoint(const Gamma& gamma) {
  return gamma * gamma * gamma;
}

inline constexpr Gamma gamma_x{3, 2, 1};
inline constexpr Gamma gamma_y{3, 3, 2};
inline constexpr Gamma gamma_z{2, 3, 1};
inline constexpr Gamma gamma_t{2, 0, 0};
inline constexpr Gamma gamma_5 = gamma_x * gamma_y * gamma_z * gamma_t;

/// Reads "1", or a product of gx, gy, gz, gt and g5 such as "gtg5". Nothing for any other text.
std::optional<Gamma> parse_gamma(std::string_view name);

inline constexpr int numbered_gammas = 16;

/// Γ(n) = γx^n0 γy^n1 γz^n2 γt^n3, where n0 is the lowest bit of n.
Gamma numbered_gamma(int n);

/// A name of Γ(n) that parse_gamma reads: "1", "gx", "gy", "gxgy" and so on, up to "g5".
std::string numbered_gamma_name(int n);

}  // namespace modqcd
