#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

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

/// Omelyan, Mryglod and Folk's schemes of second and fourth order, and their force-gradient scheme
/// of fourth order.
enum class Scheme { omelyan2, omelyan4, force_gradient };

inline constexpr std::array<std::string_view, 3> scheme_names{"omelyan2", "omelyan4",
                                                              "force_gradient"};

/// ΔH falls with this power of the step size.
constexpr int order_of(Scheme scheme) {
  return scheme == Scheme::omelyan2 ? 2 : 4;
}

/// A scheme on nested time scales, its levels. Level 0 is the outermost. Where a level would move
/// the links, the next one takes its steps instead.
struct Integrator {
  Scheme scheme = Scheme::omelyan2;
  double length = 1;            ///< of a trajectory
  int steps = 1;                ///< of level 0
  std::vector<int> substeps{};  ///< of each further level, in one move of the level outside it
  std::vector<int> levels{};    ///< of each term of the action; empty if all are on level 0

  bool operator==(const Integrator&) const = default;
};

/// No default gives more steps, and a job that would need so many is refused.
inline constexpr int most_usual_steps = 100000;

/// Enough steps for about 85% of quenched trajectories to be accepted.
int usual_steps(Scheme scheme, double length, const GaugeCouplings& couplings,
                const Coordinate& lattice);

}  // namespace modqcd::hmc
