#include <algorithm>

#include "chroma/measurements/hadrons/baryon_spins.hpp"
#include "chroma/measurements/hadrons/hadrons.hpp"
#include "fields/columns.hpp"
#include "kernels/contractions/baryon.hpp"

namespace modqcd::chroma {
namespace {

/// By baryon_num.
std::vector<Baryon> chromas_baryons() {
  using namespace flavours;
  const Traces sigma = sigma_traces();
  const Traces sigma_star = sigma_star_traces();
  // These sums are not the contractions of one operator with itself.
  const Traces xi{{1, {s, u, s}, direct}, {1, {s, u, s}, exchange}};
  const Traces naive_lambda{{1, {u, u, s}, direct}};
  const Traces lambda{{1, {u, u, s}, direct}, {1, {u, u, s}, exchange}, {1, {u, s, u}, exchange}};

  const SpinMatrix mixed = spin_matrix("Tmixed");
  const SpinMatrix upper = spin_matrix("Tunpol");
  const SpinMatrix c5 = spin_matrix("Cg5");
  const SpinMatrix c5_t = spin_matrix("Cg5g4");
  const SpinMatrix c5_upper = spin_matrix("Cg5NR");
  const SpinMatrix two{{2, Gamma{}}};

  return {{sigma, mixed, c5},
          {lambda, mixed, c5},
          {sigma_star, mixed, spin_matrix("Cgm")},
          {sigma, mixed, c5_t},
          {lambda, mixed, c5_t},
          {sigma_star, mixed, spin_matrix("Cg4m")},
          {sigma, mixed, c5_upper},
          {lambda, mixed, c5_upper},
          {sigma_star, mixed, two * spin_matrix("CgmNR")},
          {sigma, upper, c5},
          {sigma, upper, c5_t},
          {sigma, upper, c5_upper},
          {naive_lambda, upper, c5},
          {xi, upper, c5},
          {naive_lambda, upper, c5},  // unpolarised like 12, whatever its place suggests
          {xi, mixed, c5},
          {sigma, spin_matrix("TmixedNegPar"), spin_matrix("Cg5NRnegPar")}};
}

/// [baryon][momentum][time from the source], without signs for the boundary.
std::vector<std::complex<double>> correlators(const std::array<PropagatorField, 2>& quarks,
                                              const std::vector<Baryon>& baryons,
                                              const Projection& projection) {
  std::vector<std::complex<double>> all;
  for (int first = 0; first < std::ssize(baryons); first += baryon_channels) {
    const int channels = std::min<int>(baryon_channels, std::ssize(baryons) - first);
    BaryonTerms terms;
    for (int channel = 0; channel < channels; ++channel) {
      baryons[first + channel].add_to(terms, channel);
    }
    const auto sums = baryon_correlators(quarks, terms, projection);
    all.insert(all.end(), sums.begin(),
               sums.begin() + std::ssize(sums) / baryon_channels * channels);
  }
  return all;
}

/// -Γ(7) S Γ(7)
PropagatorField time_reversed(const PropagatorField& quark) {
  return between_gammas(adjoint(numbered_gamma(7)), quark, numbered_gamma(7));
}

}  // namespace

void write_baryons(const Writer& list, const QuarkPair& quarks, const Momenta& momenta,
                   bool adds_time_reversed) {
  const std::vector<Baryon> baryons = chromas_baryons();
  const Projection projection = momenta.projection(quarks.origin);
  const std::size_t times = quarks.first.lattice().extents()[time_direction];
  const std::size_t start = quarks.origin[time_direction];
  const double wrapped = quarks.boundary_sign < 0 ? -1 : 1;

  auto all = correlators({quarks.first, quarks.second}, baryons, projection);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (start + i % times >= times) all[i] *= wrapped;
  }
  if (adds_time_reversed && quarks.boundary_sign != 0) {
    const auto backward = correlators({time_reversed(quarks.first), time_reversed(quarks.second)},
                                      baryons, projection);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::size_t t = i % times;
      all[i] = (all[i] + (t > start ? wrapped : 1) * backward[i - t + (times - t) % times]) / 2.0;
    }
  }

  const std::size_t size = all.size() / baryons.size();
  for (int number = 0; number < std::ssize(baryons); ++number) {
    const Writer item = list.open("elem");
    item.add("baryon_num", number);
    momenta.write(item, "barprop", std::span(all).subspan(number * size, size));
  }
}

}  // namespace modqcd::chroma
