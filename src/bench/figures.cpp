#include "bench/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/stopwatch.hpp"
#include "fields/back_end/runtime.hpp"

namespace modqcd::bench {
namespace {

std::string text(double value) {
  return fmt::format("{:.4g}", value);
}
std::string text(std::int64_t value) {
  return std::to_string(value);
}
std::string text(const std::string& value) {
  return value;
}
std::string text(const Coordinate& value) {
  return to_string(value);
}

}  // namespace

std::string as_table(const Figures& figures) {
  std::size_t width = 0;
  for (const Figure& figure : figures) width = std::max(width, figure.name.size());
  std::string table;
  for (auto [name, value] : figures) {
    std::replace(name.begin(), name.end(), '_', ' ');
    table += fmt::format("{}{:{}}  {}", table.empty() ? "" : "\n", name, width,
                         std::visit([](const auto& v) { return text(v); }, value));
  }
  return table;
}

std::string as_json(const Figures& figures) {
  nlohmann::ordered_json object;
  for (const Figure& figure : figures) {
    std::visit([&](const auto& value) { object[figure.name] = value; }, figure.value);
  }
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

double median_seconds(const comm::Communicator& group, double seconds,
                      const std::function<void()>& work) {
  const auto time_once = [&] {
    group.barrier();
    const Stopwatch watch;
    work();
    wait_for_kernels();
    return group.max(watch.seconds());
  };
  time_once();
  constexpr std::size_t fewest = 5;
  constexpr std::size_t most = 1000;
  std::vector<double> times;
  while (times.size() < fewest || (seconds > 0 && times.size() < most)) {
    times.push_back(time_once());
    seconds -= times.back();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace modqcd::bench
