#include "chroma/generator.hpp"

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "comm/records/field_description.hpp"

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

using Link = std::span<std::complex<double>, 9>;

/// U ← U S, where S is [a, b; -b*, a*] in rows and columns i and j.
void mix_columns(Link link, int i, int j, std::complex<double> a, std::complex<double> b) {
  for (int row = 0; row < 9; row += 3) {
    const std::complex<double> left = link[row + i];
    link[row + i] = left * a - link[row + j] * conj(b);
    link[row + j] = left * b + link[row + j] * conj(a);
  }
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

SiteRecords weak_field(const Generator& generator, const Coordinate& lattice, const Box& box) {
  constexpr double amplitude = 0.04 * std::numbers::pi;
  constexpr double norm = 1 / std::numbers::sqrt2;
  std::array<Generator, weak_field_draws> fields;
  for (int draw = 0; draw < weak_field_draws; ++draw) fields[draw] = generator.after(draw, lattice);

  SiteRecords records(box, comm::RecordType::gauge().bytes());
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    for (int mu = 0; mu < dimensions; ++mu) x[mu] += box.origin[mu];
    auto field = fields.begin();
    for (int mu = 0; mu < dimensions; ++mu) {
      const Link link =
          records.as<std::complex<double>>().subspan(9 * (dimensions * site + mu)).first<9>();
      for (int entry = 0; entry < 9; ++entry) link[entry] = entry % 4 == 0 ? 1 : 0;
      for (const auto& [i, j] : {std::pair{0, 1}, {1, 2}, {0, 2}}) {
        const double p = amplitude * field++->at(x, lattice);
        const double q = amplitude * field++->at(x, lattice);
        mix_columns(link, i, j, {norm * std::cos(p), norm * std::sin(q)},
                    {norm * std::cos(q), norm * std::sin(p)});
      }
    }
  }
  return records;
}

}  // namespace modqcd::chroma
