#include "hmc/settings.hpp"

#include <algorithm>
#include <cmath>

namespace modqcd::hmc {

double GaugeCouplings::rectangle_weight() const {
  constexpr std::array<double, gauge_action_names.size()> weights{0, -1.0 / 12, -0.331};
  return weights[static_cast<std::size_t>(kind)];
}

// For a scheme of order n, the variance of ΔH is proportional to V (ε ω)^2n, where ω is the
// frequency of the fastest modes. The constants were fitted to acceptance rates.
int usual_steps(Scheme scheme, double length, const GaugeCouplings& couplings,
                const Coordinate& lattice) {
  // Below a frequency of 2 or a volume of 256, stability and the curvature of the group limit the
  // step instead.
  const double frequency =
      std::max(std::sqrt(couplings.beta * (1 - 8 * couplings.rectangle_weight())), 2.0);
  const double sites = std::max(static_cast<double>(volume(lattice)), 256.0);
  constexpr std::array<double, scheme_names.size()> fitted{0.55, 0.5, 0.65};
  const double resolution =
      fitted[static_cast<std::size_t>(scheme)] * std::pow(sites, 0.5 / order_of(scheme));
  return static_cast<int>(
      std::ceil(std::min<double>(length * frequency * resolution, most_usual_steps)));
}

}  // namespace modqcd::hmc
