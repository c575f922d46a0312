#include "report/runs/balance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>

#include "report/drawing/page.hpp"

namespace modqcd::report {
namespace {

/// Solvers that solve for this share of the time are held back by nothing else.
constexpr double full_use = 0.9;
/// Other groups should be no busier than this, since their work comes in bursts.
constexpr double safe_load = 0.75;

/// Widens an interval, which may start out reversed, to hold all of a group's events of a kind.
Interval with_events(Activity activity, Interval span, const GroupTimeline& group) {
  for (const Event& event : group.events) {
    if (event.activity != activity) continue;
    span = {std::min(span.start, event.time.start), std::max(span.end, event.time.end)};
  }
  return span;
}

/// From the start of the activity's first event to the end of its last.
Interval window_of(Activity activity, const Run& run) {
  Interval window{run.time.end, run.time.start};
  for (const GroupTimeline& group : run.groups) window = with_events(activity, window, group);
  return window;
}

/// The groups that have one role, during the time that matters.
class Pool {
 public:
  Pool(const Run& run, Role role, const Interval& window) : window_(window) {
    for (const GroupTimeline& group : run.groups) {
      if (!group.roles[role]) continue;
      groups_.push_back(&group);
      ranks_ += group.ranks;
      solves_ = solves_ || group.roles[Role::solve];
    }
  }

  [[nodiscard]] std::size_t groups() const { return groups_.size(); }
  [[nodiscard]] std::size_t ranks() const { return ranks_; }
  [[nodiscard]] bool solves() const { return solves_; }

  /// Of the time of all their ranks.
  [[nodiscard]] double share(std::initializer_list<Activity> activities) const {
    double sum = 0;
    for (const GroupTimeline* group : groups_) {
      for (const Activity activity : activities) {
        sum += group->ranks * group->share(activity, window_) / static_cast<double>(ranks_);
      }
    }
    return sum;
  }

  /// The share that they wait with a solve still to come, rather than at either end.
  [[nodiscard]] double waiting_between_solves() const {
    double seconds = 0;
    for (const GroupTimeline* group : groups_) {
      const Interval span = with_events(Activity::solve, {window_.end, window_.start}, *group);
      if (span.seconds() > 0) seconds += group->ranks * group->waiting_share(span) * span.seconds();
    }
    return seconds / (static_cast<double>(ranks_) * window_.seconds());
  }

  /// Without the writing, which goes on in the background.
  [[nodiscard]] double load() const {
    return share({Activity::contract, Activity::read, Activity::send, Activity::receive});
  }

  /// The ranks that would carry `work` times the present work at a safe load.
  [[nodiscard]] std::size_t ranks_for(double work) const {
    const double needed = static_cast<double>(ranks_) * load() * work / safe_load;
    return static_cast<std::size_t>(std::clamp(std::ceil(needed), 1.0, 1e6));
  }

 private:
  Interval window_;
  std::vector<const GroupTimeline*> groups_;
  std::size_t ranks_ = 0;
  bool solves_ = false;
};

std::string spare_capacity(const Pool& solvers, const Pool& contractors) {
  if (contractors.solves() || contractors.groups() == 0) {
    return "More solver groups would shorten the job.";
  }
  const double load = contractors.load();
  std::string advice = fmt::format("The contraction groups are busy for {}", percent(load));
  const double solvers_fed = static_cast<double>(solvers.groups()) * safe_load / load;
  if (solvers_fed < static_cast<double>(solvers.groups() + 1)) {
    return advice + ", so add solver and contraction ranks in proportion.";
  }
  advice += solvers_fed > 100
                ? ", and could feed over 100 such solver groups"
                : fmt::format(", and could feed about {:.0f} such solver groups", solvers_fed);
  if (const std::size_t needed = contractors.ranks_for(1); needed < contractors.ranks()) {
    advice += fmt::format("; for the present {}, {} would do in place of {}", solvers.groups(),
                          counted(needed, "rank"), contractors.ranks());
  }
  return advice + ".";
}

/// The cause of the solvers' lost time.
Bottleneck find_cause(const Pool& solvers, const Pool& contractors, const Pool& readers) {
  const double solving = solvers.share({Activity::solve});
  if (solving >= full_use) return {"solving", spare_capacity(solvers, contractors)};

  const double reading = readers.share({Activity::read});
  const double writing = readers.share({Activity::write});
  const double contracting = contractors.share({Activity::contract});
  const bool is_io_busy = !readers.solves() && std::max(readers.load(), writing) >= safe_load;
  if (is_io_busy && std::max(reading, writing) > contracting) {
    return {"input and output",
            fmt::format("The I/O groups read for {} and write for {}. Give input and output their "
                        "own groups, with more than the present {}, or use a faster file system.",
                        percent(reading), percent(writing), counted(readers.ranks(), "rank"))};
  }
  if (!contractors.solves() && contractors.load() >= safe_load) {
    return {"contraction",
            fmt::format("The contraction groups are busy for {}. To keep up they need about {} in "
                        "place of {}, as larger groups or more of them.",
                        percent(contractors.load()),
                        counted(contractors.ranks_for(1 / solving), "rank"), contractors.ranks())};
  }

  const double other_work = solvers.share({Activity::contract, Activity::read});
  const double transfers = solvers.share({Activity::send, Activity::receive});
  const double waiting = 1 - solving - other_work - transfers;
  if (other_work >= std::max(transfers, waiting)) {
    return {"other work in the solver groups",
            fmt::format("They contract and read for {}. Launch a CPU group for that, with a lower "
                        "-modcolor or with roles in [groups].",
                        percent(other_work))};
  }
  if (transfers >= waiting) {
    return {"transfers", fmt::format("They send and receive for {}. Use more and smaller solver "
                                     "groups, or more contraction groups on nodes of their own.",
                                     percent(transfers))};
  }
  if (const double between = solvers.waiting_between_solves(); between > waiting / 2) {
    return {
        "pauses between solves",
        fmt::format(
            "They pause for {} although no other group is overloaded. Give each rank cores of its "
            "own, so that orders arrive at once. If solver groups differ much in speed, add a "
            "contraction group, which can hold the propagators that wait for a slow group.",
            percent(between))};
  }
  return {"idle solvers",
          fmt::format("They wait for {} although no other group is overloaded: there are too few "
                      "propagators to share out evenly. Use fewer and larger solver groups, or "
                      "give a run more sources or configurations.",
                      percent(waiting))};
}

/// Nothing if no chain ran, or if the chains were held up in a job that also solves.
std::optional<Bottleneck> judge_chains(const Run& run, bool has_solves) {
  const Interval window = window_of(Activity::hmc, run);
  if (window.seconds() <= 0) return {};
  const double evolving = Pool(run, Role::hmc, window).share({Activity::hmc});
  const std::string finding =
      fmt::format("The HMC groups run trajectories for {} of the time. ", percent(evolving));
  if (evolving >= full_use) {
    return Bottleneck{"the Markov chain",
                      finding + "Larger HMC groups, or more of them, would shorten the job."};
  }
  if (has_solves) return {};
  return Bottleneck{
      "input and output",
      finding + "Give writing and the flow larger I/O groups of their own, or raise hmc.every."};
}

}  // namespace

std::string percent(double share) {
  return fmt::format("{:.1f}%", 100 * share);
}

Bottleneck find_bottleneck(const Run& run) {
  const Interval window = window_of(Activity::solve, run);
  if (const auto of_chains = judge_chains(run, window.seconds() > 0)) return *of_chains;
  const Pool solvers(run, Role::solve, window);
  if (window.seconds() <= 0 || solvers.groups() == 0) {
    return {"not the solver", "This run finished no solve, so it had no use for solver groups."};
  }
  Bottleneck bottleneck =
      find_cause(solvers, Pool(run, Role::contract, window), Pool(run, Role::io, window));
  bottleneck.advice = fmt::format(
      "From the first solve to the last, the solver groups solve for {} of the time. {}",
      percent(solvers.share({Activity::solve})), bottleneck.advice);
  return bottleneck;
}

}  // namespace modqcd::report
