#include "report/runs/timeline_figure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/drawing/plot.hpp"

namespace modqcd::report {
namespace {

constexpr int figure_width = 1000;
constexpr int label_width = 130;
constexpr int lane_width = 840;
constexpr int lane_height = 20;
constexpr int write_height = 4;  ///< of the strip under a lane
constexpr int lane_pitch = 28;
constexpr int column_width = 4;
constexpr std::size_t most_single_events = 300;  ///< in a lane

constexpr std::string_view waiting_colour = "#e6e9ee";

std::string_view colour_of(Activity activity) {
  constexpr std::array<std::string_view, all_activities.size()> colours{
      "#56b4e9", "#0072b2", "#009e73", "#cc79a7", "#d55e00", "#e69f00", "#1c2430"};
  return colours[static_cast<std::size_t>(activity)];
}

struct TimeUnit {
  double seconds;
  std::string_view name;
};

TimeUnit unit_for(double seconds) {
  if (seconds >= 2 * 3600) return {3600, "h"};
  return seconds >= 5 * 60 ? TimeUnit{60, "min"} : TimeUnit{1, "s"};
}

/// A box for each event, which names it when the pointer rests on it.
std::string draw_events(const GroupTimeline& group, double pixels_per_second) {
  std::string svg;
  for (const Event& event : group.events) {
    const bool is_write = event.activity == Activity::write;
    const double length = event.time.seconds() * pixels_per_second;
    svg += fmt::format(
        "<rect x='{:.1f}' y='{}' width='{:.1f}' height='{}' fill='{}'><title>{} {}, "
        "{:.3g} s</title></rect>",
        event.time.start * pixels_per_second, is_write ? lane_height : 0,
        std::max(length - 0.5, 0.7), is_write ? write_height : lane_height,
        colour_of(event.activity), name_of(event.activity), escaped(event.what),
        event.time.seconds());
  }
  return svg;
}

/// The fraction of each column of the lane that one activity takes.
std::vector<double> column_shares(const GroupTimeline& group, Activity activity,
                                  double columns_per_second) {
  std::vector<double> shares(lane_width / column_width);
  const auto place = [&](double seconds) {
    return std::clamp(seconds * columns_per_second, 0.0, static_cast<double>(shares.size()));
  };
  for (const Event& event : group.events) {
    if (event.activity != activity) continue;
    const double start = place(event.time.start);
    const double end = place(event.time.end);
    for (auto column = static_cast<int>(start); column < end; ++column) {
      shares[column] += std::min(end, column + 1.0) - std::max<double>(start, column);
    }
  }
  return shares;
}

/// For events too many to tell apart: in each column, the activities are stacked by their shares.
std::string draw_shares(const GroupTimeline& group, double pixels_per_second) {
  std::string svg;
  std::vector<double> filled(lane_width / column_width);
  for (const Activity activity : all_activities) {
    const auto shares = column_shares(group, activity, pixels_per_second / column_width);
    std::string path;
    for (std::size_t column = 0; column < shares.size(); ++column) {
      const bool is_write = activity == Activity::write;
      const double rise = shares[column] * (is_write ? write_height : lane_height);
      if (rise < 0.05) continue;
      const double base = is_write ? lane_height + write_height : lane_height - filled[column];
      path += fmt::format("M{0} {1:.1f}v{2:.1f}h{3}V{1:.1f}z", column * column_width, base, -rise,
                          column_width);
      filled[column] += rise;
    }
    svg += fmt::format("<path d='{}' fill='{}'/>", path, colour_of(activity));
  }
  return svg;
}

}  // namespace

std::string duration_text(double seconds) {
  const TimeUnit unit = unit_for(seconds);
  return fmt::format("{:.1f} {}", seconds / unit.seconds, unit.name);
}

Figure draw_timeline(const Run& run) {
  const double pixels_per_second = lane_width / run.time.seconds();
  const std::size_t lanes_height = run.groups.size() * lane_pitch;
  std::string svg =
      fmt::format("<svg viewBox='0 0 {} {}' role='img'>", figure_width, lanes_height + 18);
  for (std::size_t lane = 0; lane < run.groups.size(); ++lane) {
    const GroupTimeline& group = run.groups[lane];
    const auto draw_lane = group.events.size() <= most_single_events ? draw_events : draw_shares;
    svg += fmt::format(
        "<g transform='translate({} {})'><text x='{}' y='14'>{}</text>"
        "<rect width='{}' height='{}' fill='{}'/>{}</g>\n",
        label_width, lane * lane_pitch, -label_width, escaped(group.name), lane_width, lane_height,
        waiting_colour, draw_lane(group, pixels_per_second));
  }
  const TimeUnit unit = unit_for(run.time.seconds());
  for (const double tick : round_ticks(0, run.time.seconds() / unit.seconds)) {
    svg += fmt::format("<text x='{:.1f}' y='{}' text-anchor='middle'>{:g} {}</text>",
                       label_width + tick * unit.seconds * pixels_per_second, lanes_height + 12,
                       tick, unit.name);
  }

  Figure figure{"Timeline", {svg + "</svg>"}};
  for (const Activity activity : all_activities) {
    figure.legend.push_back({std::string(name_of(activity)), colour_of(activity)});
  }
  figure.legend.push_back({"wait", waiting_colour});
  return figure;
}

}  // namespace modqcd::report
