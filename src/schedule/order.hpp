#pragma once

#include <functional>
#include <vector>

#include "schedule/plan.hpp"

namespace modqcd {

/// One thing for one group to do. No order waits for another group: a send has a free staging slot,
/// and any other transfer is of a field that is already under way.
struct Order {
  enum class Action {
    run,
    send,
    receive,
    send_ahead,  ///< this and the next two move an object before it is needed: see SendingAhead
    fetch,       ///< begin to receive it in the background
    unpack       ///< wait for the rest of it, and make it an object
  };

  int group = 0;
  Action action = Action::run;
  Item item{};  ///< the step to run or the object to move
  int peer = 0;
  std::vector<Item> to_free{};     ///< objects to drop first
  std::vector<Item> to_discard{};  ///< the same, for those that were only fetched

  [[nodiscard]] bool sends() const {
    return action == Action::send || action == Action::send_ahead;
  }
};

/// For a configuration, which of the plan's steps are to be run. If a selected step reads the
/// output of a step that is not selected, it runs without that input.
using StepSelection = std::function<std::vector<bool>(int configuration)>;

}  // namespace modqcd
