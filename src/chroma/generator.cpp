#include "chroma/generator.hpp"

#include <cmath>
#include <vector>

namespace modqcd::chroma {
namespace {

constexpr int state_bits = 47;
constexpr int digit_bits = 12;
constexpr int highest_digit = (1 << digit_bits) - 1;
constexpr std::uint64_t state_mask = (std::uint64_t{1} << state_bits) - 1;

constexpr std::uint64_t from_digits(const std::array<int, 4>& digits) {
  std::uint64_t value = 0;
  for (int i = 3; i >= 0; --i) value = value << digit_bits | digits[i];
  return value & state_mask;
}

std::uint64_t advanced(std::uint64_t state, std::uint64_t steps) {
  for (std::uint64_t factor = from_digits({1645, 712, 1498, 1222}); steps > 0; steps /= 2) {
    if (steps % 2 == 1) state *= factor;
    factor *= factor;
  }
  return state & state_mask;
}

}  // namespace

Generator::Generator(const Element& seed) {
  const Element list = seed.find("Seed").value_or(seed);
  const std::vector<Element> items = list.items();
  if (items.size() != 4) list.refuse("must hold a seed of four <elem>");
  std::array<int, 4> given{};
  for (int i = 0; i < 4; ++i) given[i] = items[i].integer(0, highest_digit);
  state_ = from_digits(given);
  if (state_ == 0) list.refuse("is 0, from which all random numbers are 0");
}

double Generator::at(const Coordinate& x, const Coordinate& lattice) const {
  const std::uint64_t state = advanced(state_, canonical_index(x, lattice) + 1);
  return static_cast<float>(std::ldexp(static_cast<double>(state), -state_bits));
}

Generator Generator::after(int fields, const Coordinate& lattice) const {
  Generator later;
  later.state_ = advanced(state_, fields * (volume(lattice) + 1));
  return later;
}

std::array<int, 4> Generator::digits() const {
  std::array<int, 4> all{};
  for (int i = 0; i < 4; ++i) all[i] = static_cast<int>(state_ >> (digit_bits * i) & highest_digit);
  return all;
}

void Generator::write(const Writer& parent) const {
  const Writer seed = parent.open("RNG").open("Seed");
  for (const int digit : digits()) seed.add("elem", digit);
}

}  // namespace modqcd::chroma
