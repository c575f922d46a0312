#include <valarray>

#include "chroma/measurements/hadrons/hadrons.hpp"
#include "kernels/contractions/meson.hpp"
#include "kernels/gauge/quark_smearing.hpp"

namespace modqcd::chroma {
namespace {

using Correlator = std::valarray<double>;

/// The real part of a meson at rest.
Correlator meson(const PropagatorField& first, const PropagatorField& second, const GammaPair& pair,
                 const Coordinate& origin) {
  const auto sums = meson_correlators(first, second, {&pair, 1}, {.origin = origin});
  Correlator result(sums.size());
  for (std::size_t t = 0; t < sums.size(); ++t) result[t] = sums[t].real();
  return result;
}

void write_list(const Writer& list, const std::string& tag, std::span<const Correlator> currents) {
  int number = 0;
  for (const Correlator& current : currents) {
    const Writer item = list.open("elem");
    item.add("current_value", number++);
    item.add(tag, std::span(std::begin(current), current.size()));
  }
}

}  // namespace

void write_currents(const Writer& parent, const QuarkPair& quarks, const GaugeField& links) {
  const auto& [first, second, origin, boundary_sign] = quarks;

  // For each direction: point-split, conserved, and the tensor that improves the local one.
  std::array<Correlator, 9> vector;
  for (int k = 0; k < 3; ++k) {
    const Gamma gamma = numbered_gamma(1 << k);
    const PropagatorField first_ahead = from_ahead(links, first, k);
    const PropagatorField second_ahead = from_ahead(links, second, k);
    const auto split = [&](const Gamma& sink, double first_sign) -> Correlator {
      return (first_sign * meson(first_ahead, quarks.second, {sink, gamma}, quarks.origin) +
              meson(quarks.first, second_ahead, {sink, gamma}, quarks.origin)) /
             2.0;
    };
    vector[k] = split(gamma, +1);
    vector[3 + k] = vector[k] + split(Gamma{}, -1);
    vector[6 + k] = -meson(first, second, {gamma * gamma_t, gamma}, origin);
  }

  // Point-split, and local.
  const Gamma sink = numbered_gamma(7);
  const Correlator there =
      meson(from_ahead(links, first, time_direction), second, {sink, gamma_5}, origin);
  const Correlator back =
      meson(first, from_ahead(links, second, time_direction), {adjoint(sink), gamma_5}, origin);
  const std::array<Correlator, 2> axial{(back - there) / 2.0,
                                        -meson(first, second, {sink, gamma_5}, origin)};

  parent.add("num_vec_cur", 3);
  write_list(parent.open("Vector_currents"), "vector_current", vector);
  write_list(parent.open("Axial_currents"), "axial_current", axial);
}

}  // namespace modqcd::chroma
