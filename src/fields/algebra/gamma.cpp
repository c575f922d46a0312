#include "fields/algebra/gamma.hpp"

#include <array>

#include "base/geometry.hpp"

namespace modqcd {
namespace {

constexpr std::string_view letters = "xyzt5";
constexpr std::array<Gamma, letters.size()> factors{gamma_x, gamma_y, gamma_z, gamma_t, gamma_5};

}  // namespace

std::complex<double> Gamma::entry_in_row(int row) const {
  constexpr std::array<std::complex<double>, 4> powers{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  return powers[power_in_row(row)];
}

std::optional<Gamma> parse_gamma(std::string_view name) {
  if (name == "1") return Gamma{};
  if (name.empty() || name.size() % 2 != 0) return std::nullopt;
  Gamma product;
  for (; !name.empty(); name.remove_prefix(2)) {
    const std::size_t factor = letters.find(name[1]);
    if (name[0] != 'g' || factor == std::string_view::npos) return std::nullopt;
    product = product * factors[factor];
  }
  return product;
}

Gamma numbered_gamma(int n) {
  Gamma product;
  for (int mu = 0; mu < dimensions; ++mu) {
    if ((n >> mu) % 2 == 1) product = product * factors[mu];
  }
  return product;
}

std::string numbered_gamma_name(int n) {
  if (n == 0) return "1";
  if (n == numbered_gammas - 1) return "g5";
  std::string name;
  for (int mu = 0; mu < dimensions; ++mu) {
    if ((n >> mu) % 2 == 1) name += {'g', letters[mu]};
  }
  return name;
}

}  // namespace modqcd
