#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/geometry.hpp"

/// What defines a Markov chain. docs/ensembles.md has the formulas.
namespace modqcd::hmc {

enum class GaugeActionKind { wilson, symanzik, iwasaki };

/// As users write them, in the order of GaugeActionKind.
inline constexpr std::array<std::string_view, 3> gauge_action_names{"wilson", "symanzik",
                                                                    "iwasaki"};

struct GaugeCouplings {
  GaugeActionKind kind = GaugeActionKind::wilson;
  double beta = 6;

  /// c1. Plaquettes have the weight 1 - 8 c1.
  [[nodiscard]] double rectangle_weight() const;
};

/// Omelyan, Mryglod and Folk's schemes of second and fourth order.
enum class Scheme { omelyan2, omelyan4 };

inline constexpr std::array<std::string_view, 2> scheme_names{"omelyan2", "omelyan4"};

struct Integrator {
  Scheme scheme = Scheme::omelyan2;
  double length = 1;  ///< of a trajectory
  int steps = 1;
};

/// Enough steps for about 85% of trajectories to be accepted.
int usual_steps(Scheme scheme, double length, const GaugeCouplings& couplings,
                const Coordinate& lattice);

}  // namespace modqcd::hmc
