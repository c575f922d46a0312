#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "base/geometry.hpp"
#include "comm/communicator.hpp"

namespace modqcd::bench {

/// One line of a benchmark's outcome. The name is also its JSON key.
struct Figure {
  std::string name;
  std::variant<double, std::int64_t, std::string, Coordinate> value;
};

using Figures = std::vector<Figure>;

std::string as_table(const Figures& figures);
std::string as_json(const Figures& figures);

/// The median time of `work`, kernels included, over about `seconds` and after a warm-up. Each
/// time is the slowest rank's. Collective.
double median_seconds(const comm::Communicator& group, double seconds,
                      const std::function<void()>& work);

}  // namespace modqcd::bench
