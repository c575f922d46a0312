// Each of Chroma's baryons is a sum of two kinds of trace over three propagators X, Y and Z. With a
// diquark matrix B, a projector T and D(a, b) = Σ_r (X B)(r, a) (B Y)(r, b), whose colours are
// joined by two ε, they are tr(T Z) tr D and tr(T Z D).
#include <algorithm>

#include "chroma/measurements/hadrons.hpp"
#include "fields/columns.hpp"
#include "kernels/contractions/baryon.hpp"
#include "kernels/contractions/wick.hpp"

namespace modqcd::chroma {
namespace {

using namespace std::complex_literals;

/// The first propagator of a pair is the up quark, and the second the strange one.
enum Flavour { u, s };

/// A trace has the flavours of X, Y and Z, and one of these two pairings.
using Traces = std::vector<BaryonContraction>;
constexpr std::array<int, 3> direct{0, 1, 2};
constexpr std::array<int, 3> exchange{0, 2, 1};

struct Baryon {
  Traces traces;
  SpinMatrix projector;
  SpinMatrix diquark;
};

/// By baryon_num.
std::vector<Baryon> chromas_baryons() {
  const Traces sigma = baryon_contractions({{{1, {s, u, u}}}});
  // Chroma's other sums are not the contractions of one operator with itself.
  const Traces xi{{1, {s, u, s}, direct}, {1, {s, u, s}, exchange}};
  const Traces naive_lambda{{1, {u, u, s}, direct}};
  const Traces lambda{{1, {u, u, s}, direct}, {1, {u, u, s}, exchange}, {1, {u, s, u}, exchange}};
  const Traces sigma_star{{2, {s, u, u}, direct},
                          {2, {s, u, u}, exchange},
                          {2, {u, s, u}, exchange},
                          {2, {u, u, s}, exchange},
                          {1, {u, u, s}, direct}};

  const SpinMatrix upper{{0.5, Gamma{}}, {0.5, gamma_t}};
  const SpinMatrix lower{{0.5, Gamma{}}, {-0.5, gamma_t}};
  const SpinMatrix spin_up{{1, Gamma{}}, {-1i, gamma_x * gamma_y}};
  const SpinMatrix mixed = spin_up * upper;
  const SpinMatrix c{{1, gamma_y * gamma_t}};
  const SpinMatrix t{{1, gamma_t}};
  const SpinMatrix minus{{0.5, gamma_y}, {0.5i, gamma_x}};
  const SpinMatrix c5{{1, gamma_x * gamma_z}};
  const SpinMatrix two{{2, Gamma{}}};

  return {{sigma, mixed, c5},
          {lambda, mixed, c5},
          {sigma_star, mixed, c * minus},
          {sigma, mixed, c5 * t},
          {lambda, mixed, c5 * t},
          {sigma_star, mixed, c * t * minus},
          {sigma, mixed, c5 * upper},
          {lambda, mixed, c5 * upper},
          {sigma_star, mixed, two * c * minus * upper},
          {sigma, upper, c5},
          {sigma, upper, c5 * t},
          {sigma, upper, c5 * upper},
          {naive_lambda, upper, c5},
          {xi, upper, c5},
          {naive_lambda, upper, c5},  // unpolarised like 12, whatever its place suggests
          {xi, mixed, c5},
          {sigma, spin_up * lower, c5 * lower}};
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
      const auto& [traces, projector, diquark] = baryons[first + channel];
      add_baryon_terms(terms, channel, traces, {diquark, diquark, projector});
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
