#pragma once

#include <functional>
#include <vector>

#include "schedule/plan.hpp"

namespace modqcd {

/// One thing for one group to do. No order waits for another group: a send has a free staging slot,
/// and a receive is of a field that is already under way.
struct Order {
  enum class Action { run, send, receive };

  int group = 0;
  Action action = Action::run;
  Item item{};  ///< the step to run or the object to move
  int peer = 0;
  std::vector<Item> to_free{};  ///< objects to drop first
};

/// For a configuration, which of the plan's steps are to be run. One whose input is made by none of
/// them runs without that input.
using StepSelection = std::function<std::vector<bool>(int configuration)>;

}  // namespace modqcd
