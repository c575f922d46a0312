#include "app/planning/recommendation.hpp"

#include <algorithm>
#include <utility>

#include "base/decomposition.hpp"

namespace modqcd::app {
namespace {

/// Smaller differences in time are below what the prediction can tell.
constexpr double worthwhile = 1.02;

/// The component with the next smaller or larger groups that a grid fits, or with half or twice
/// the nodes if it does not solve.
std::vector<Component> variants_of(Component component, const Coordinate& lattice) {
  component.grid.reset();
  std::vector<Component> variants;
  const int ranks = component.ranks();
  for (const int change : {-1, 1}) {
    for (int size = component.group_ranks() + change; size >= 1 && size <= ranks; size += change) {
      if (ranks % size != 0 || even_grids(lattice, size).empty()) continue;
      variants.push_back(component);
      variants.back().group_size = size;
      break;
    }
  }
  if (does_heavy_work(component.roles)) return variants;
  for (const int nodes : {component.nodes / 2, 2 * component.nodes}) {
    Component resized = component;
    resized.nodes = nodes;
    if (nodes == 0 || resized.ranks() % resized.group_ranks() != 0) continue;
    // Without a group size, the one group grows and shrinks with the nodes.
    const int size = resized.group_ranks();
    if (size == component.group_ranks() || !even_grids(lattice, size).empty()) {
      variants.push_back(resized);
    }
  }
  return variants;
}

/// `shortest` is the least time of any layout so far, so that small losses do not add up.
std::optional<Outlook> first_improvement(const Outlook& present, double shortest,
                                         const Coordinate& lattice, const Predictor& predictor) {
  const std::vector<Component>& components = present.machine.components();
  for (std::size_t i = 0; i < components.size(); ++i) {
    for (const Component& variant : variants_of(components[i], lattice)) {
      std::vector<Component> changed = components;
      changed[i] = variant;
      std::optional<Outlook> outlook = predictor(changed);
      const bool saves_nodes = variant.nodes < components[i].nodes;
      const double to_beat = saves_nodes ? shortest * worthwhile : shortest / worthwhile;
      if (outlook && outlook->prediction.seconds < to_beat) return outlook;
    }
  }
  return {};
}

}  // namespace

std::optional<Outlook> recommend(const Outlook& given, const Coordinate& lattice,
                                 const Predictor& predictor) {
  std::optional<Outlook> best;
  double shortest = given.prediction.seconds;
  while (auto better = first_improvement(best ? *best : given, shortest, lattice, predictor)) {
    shortest = std::min(shortest, better->prediction.seconds);
    best = std::move(better);
  }
  return best;
}

}  // namespace modqcd::app
