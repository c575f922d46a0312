#include "schedule/stages.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "schedule/step_sets.hpp"
#include "tasks/task_graph.hpp"

namespace modqcd {
namespace {

/// With blocks of 4, a stage that contracts pairs receives 8 fields and does 16 contractions.
constexpr int origins_in_a_block = 4;

/// The first and the last block that a step builds on.
struct Span {
  int first = std::numeric_limits<int>::max();
  int last = 0;

  /// Widens this span to cover `other`, and says whether it has changed.
  bool take_in(const Span& other) {
    const bool is_wider = other.first < first || other.last > last;
    *this = {std::min(first, other.first), std::max(last, other.last)};
    return is_wider;
  }

  /// In the order of stages.
  bool operator<(const Span& other) const {
    return last != other.last ? last < other.last : first > other.first;
  }
};

/// Steps that must stay in one stage form a *knot*: a solve with all that it builds on, and a maker
/// with the readers of what cannot travel. A knot is identified by the number of its first step.
class Knots {
 public:
  Knots(const Plan& plan, const TaskGraph& graph)
      : sets_(plan.steps.size()), makers_(plan.steps.size()), neighbours_(plan.steps.size()) {
    std::vector<std::pair<int, int>> links;
    std::vector<bool> feeds_a_solve(plan.steps.size());
    for (int step = static_cast<int>(plan.steps.size()); step-- > 0;) {
      for (const int input : plan.steps[step].inputs) {
        if (plan.objects[input].is_shared) continue;
        const int maker = plan.objects[input].producer;
        const bool is_for_a_solve = feeds_a_solve[step] || plan.steps[step].role == Role::solve;
        if (is_for_a_solve) feeds_a_solve[maker] = true;
        if (is_for_a_solve || !type_of(plan, graph, input).can_travel() ||
            !graph[plan.steps[maker].task].declaration.role) {
          sets_.join(maker, step);
        }
        links.emplace_back(maker, step);
      }
    }
    std::ranges::sort(links);
    for (const auto& [maker, reader] : links) {
      if (of(maker) == of(reader)) continue;
      makers_[of(reader)].push_back(of(maker));
      neighbours_[of(reader)].push_back(of(maker));
      neighbours_[of(maker)].push_back(of(reader));
    }
  }

  int of(int step) { return sets_.first(step); }
  [[nodiscard]] const std::vector<int>& makers(int knot) const { return makers_[knot]; }

  /// Breadth first, which is Cuthill and McKee's way to keep neighbours close in an order.
  std::vector<int> reached_from(int start, std::vector<bool>& is_reached) const {
    std::vector<int> knots{start};
    is_reached[start] = true;
    for (std::size_t next = 0; next < knots.size(); ++next) {
      for (const int neighbour : neighbours_[knots[next]]) {
        if (!is_reached[neighbour]) knots.push_back(neighbour);
        is_reached[neighbour] = true;
      }
    }
    return knots;
  }

 private:
  StepSets sets_;
  std::vector<std::vector<int>> makers_;
  std::vector<std::vector<int>> neighbours_;
};

/// The stage of each of some knots that are tied together.
using Staging = std::map<int, int>;

/// `tied` is in the plan's order.
Staging staging_for(const std::vector<int>& origins, const std::vector<int>& tied,
                    const Knots& knots) {
  std::map<int, Span> spans;
  for (int i = 0; i < std::ssize(origins); ++i) {
    spans[origins[i]] = {i / origins_in_a_block, i / origins_in_a_block};
  }
  // A knot may read from one that starts after it.
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const int knot : tied) {
      for (const int maker : knots.makers(knot)) has_changed |= spans[knot].take_in(spans[maker]);
    }
  }
  std::map<Span, int> numbers;
  for (const auto& entry : spans) numbers[entry.second];
  int count = 0;
  for (auto& entry : numbers) entry.second = count++;
  Staging staging;
  for (const auto& [knot, span] : spans) staging[knot] = numbers[span];
  return staging;
}

/// The most knots whose outputs one stage reads, or must leave for later ones.
int most_held(const Staging& staging, const Knots& knots) {
  Staging last_reads;
  for (const auto& [knot, stage] : staging) {
    for (const int maker : knots.makers(knot))
      last_reads[maker] = std::max(last_reads[maker], stage);
  }
  std::vector<int> changes(staging.size() + 1);
  for (const auto& [knot, last] : last_reads) {
    ++changes[staging.at(knot)];
    --changes[last + 1];
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max(changes);
}

/// Tries two orders of the origins. Breadth first suits contractions of pairs, and the order in
/// which the plan reads the origins suits a running sum. The result is empty if there are too few
/// origins to be worth cutting.
Staging best_staging(std::vector<int> tied, const Knots& knots) {
  const auto is_origin = [&](int knot) { return knots.makers(knot).empty(); };
  std::vector<int> breadth_first;
  std::ranges::copy_if(tied, std::back_inserter(breadth_first), is_origin);
  if (std::ssize(breadth_first) <= 2 * origins_in_a_block) return {};

  std::ranges::sort(tied);
  std::vector<int> as_read;
  std::set<int> read;
  for (const int knot : tied) {
    for (const int maker : knots.makers(knot)) {
      if (is_origin(maker) && read.insert(maker).second) as_read.push_back(maker);
    }
  }
  const Staging first = staging_for(as_read, tied, knots);
  const Staging second = staging_for(breadth_first, tied, knots);
  return most_held(second, knots) < most_held(first, knots) ? second : first;
}

}  // namespace

std::vector<StagePlace> cut_into_stages(const Plan& plan, const TaskGraph& graph) {
  Knots knots(plan, graph);
  // All else on a configuration may wait for a shared object, so its maker is not put off.
  std::vector<bool> shares(plan.steps.size());
  for (const Plan::Object& object : plan.objects) {
    if (object.is_shared) shares[knots.of(object.producer)] = true;
  }
  std::vector<StagePlace> places(plan.steps.size());
  std::vector<bool> is_reached(plan.steps.size());
  for (int step = 0; step < std::ssize(plan.steps); ++step) {
    if (!is_reached[knots.of(step)]) {
      const std::vector<int> tied = knots.reached_from(step, is_reached);
      const bool may_be_cut =
          std::ranges::none_of(tied, [&](int knot) -> bool { return shares[knot]; });
      Staging staging = may_be_cut ? best_staging(tied, knots) : Staging{};
      int stages = 1;
      for (const auto& entry : staging) stages = std::max(stages, entry.second + 1);
      for (const int knot : tied) places[knot] = {step, staging[knot], stages};
    }
    places[step] = places[knots.of(step)];
  }
  return places;
}

}  // namespace modqcd
