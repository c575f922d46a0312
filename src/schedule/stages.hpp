#pragma once

#include <vector>

#include "schedule/plan.hpp"

namespace modqcd {

/// Where a step lies among those that unshared objects tie it to.
struct StagePlace {
  int first_step = 0;  ///< of all those steps
  int stage = 0;
  int stages = 1;
};

/// A contraction between source positions ties many solves together, and no group could hold all
/// their outputs. Such steps are cut into stages, like a matrix product into blocks.
///
/// An *origin* is a solve, or another step that reads no unshared object. The origins are put in an
/// order in which those that meet lie close, and cut into blocks. Stage (i, j) has the steps that
/// build on the blocks from j to i and on both of these. The stages run by rising i, and then by
/// falling j, so each comes after all that it reads.
///
/// The result is by step. It needs only the plan's steps and objects.
std::vector<StagePlace> cut_into_stages(const Plan& plan, const TaskGraph& graph);

}  // namespace modqcd
