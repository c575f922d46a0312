#include "hmc/sea/sea.hpp"

#include <algorithm>
#include <cmath>

namespace modqcd::hmc {
namespace {

/// Below about this, the residual mass and the finite box decide the lowest modes.
constexpr double lightest_mass = 5e-4;

/// The masses of a ratio differ by about this factor. A single flavour's force is gentler, and its
/// heat bath costs more, so it gets fewer ratios.
constexpr double usual_factor(int flavours) {
  return flavours == 2 ? 3.5 : 30;
}

/// Equal steps in the cube root of the mass give ratios with similar forces.
std::vector<double> usual_hasenbusch(double quark_mass, int flavours) {
  const double mass = std::max(std::abs(quark_mass), lightest_mass);
  const double ratios = std::ceil(-std::log(mass) / std::log(usual_factor(flavours)));
  std::vector<double> masses;
  for (int i = 1; i < ratios; ++i) {
    const double root = std::lerp(std::cbrt(mass), 1.0, i / ratios);
    masses.push_back(std::round(1e4 * root * root * root) / 1e4);
  }
  return masses;
}

}  // namespace

QuarkAction reversed(QuarkAction action) {
  std::ranges::reverse(action.b);
  std::ranges::reverse(action.c);
  return action;
}

std::vector<double> Dynamics::tuned_values() const {
  std::vector<double> values{static_cast<double>(integrator.steps)};
  values.insert(values.end(), integrator.substeps.begin(), integrator.substeps.end());
  for (const Ratio& ratio : ratios) values.insert(values.end(), {ratio.mass, ratio.heavy_mass});
  return values;
}

void Dynamics::set_tuned_values(const double* values) {
  integrator.steps = static_cast<int>(*values++);
  for (int& steps : integrator.substeps) steps = static_cast<int>(*values++);
  for (Ratio& ratio : ratios) {
    ratio.mass = *values++;
    ratio.heavy_mass = *values++;
  }
}

Dynamics dynamics_of(const Sea& sea, const Integrator& integrator) {
  Dynamics dynamics{integrator};
  std::vector<int>& levels = dynamics.integrator.levels;
  levels = {static_cast<int>(integrator.substeps.size())};
  for (int number = 0; number < std::ssize(sea.quarks); ++number) {
    const SeaQuark& quark = sea.quarks[number];
    for (int left = quark.flavours; left > 0; left -= 2) {
      const int flavours = std::min(left, 2);
      std::vector<double> masses =
          quark.hasenbusch.value_or(usual_hasenbusch(quark.action.mass, flavours));
      masses.insert(masses.begin(), quark.action.mass);
      masses.push_back(1);
      for (std::size_t i = 0; i + 1 < masses.size(); ++i) {
        dynamics.ratios.push_back({number, flavours, masses[i], masses[i + 1]});
        levels.push_back(quark.levels[std::min(i, quark.levels.size() - 1)]);
      }
    }
  }
  return dynamics;
}

// As for the gauge action, the variance of ΔH is proportional to V (ε ω)^2n. Hasenbusch masses keep
// ω about the same at all quark masses, and a ratio that spans more than usual raises it.
int usual_steps(const Dynamics& dynamics, const Coordinate& lattice) {
  constexpr std::array<double, scheme_names.size()> fitted{0.9, 0.9, 1.3};
  const Integrator& integrator = dynamics.integrator;
  double excess = 1;
  for (const Ratio& ratio : dynamics.ratios) {
    const double span = ratio.heavy_mass / std::max(std::abs(ratio.mass), lightest_mass);
    excess = std::max(excess, span / usual_factor(ratio.flavours));
  }
  const double sites = std::max(static_cast<double>(volume(lattice)), 256.0);
  const double resolution = fitted[static_cast<std::size_t>(integrator.scheme)] *
                            std::pow(sites, 0.5 / order_of(integrator.scheme)) *
                            std::pow(excess, 0.25);
  return static_cast<int>(
      std::ceil(std::min<double>(integrator.length * resolution, most_usual_steps)));
}

// The longest move of a step is about half of it, in every scheme.
void set_steps(const Sea& sea, int steps, Integrator& integrator) {
  constexpr double most_substeps = 100;
  integrator.steps = steps;
  if (!sea.gauge_steps) return;
  integrator.substeps.back() = 1;
  double moves = steps;
  for (const int substeps : integrator.substeps) moves *= 2.0 * substeps;
  integrator.substeps.back() =
      static_cast<int>(std::min(std::ceil(*sea.gauge_steps / moves), most_substeps));
}

}  // namespace modqcd::hmc
