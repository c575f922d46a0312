#include "tasks/step_results.hpp"

#include <algorithm>
#include <type_traits>

#include "base/errors.hpp"

namespace modqcd {
namespace {

bool can_follow(const Dataset& rows, const Dataset& earlier) {
  return !rows.shape.empty() && rows.shape.size() == earlier.shape.size() &&
         std::equal(rows.shape.begin() + 1, rows.shape.end(), earlier.shape.begin() + 1) &&
         rows.values.index() == earlier.values.index();
}

}  // namespace

void append_results(const StepResults& step, Datasets& file) {
  file.insert(step.labels.begin(), step.labels.end());
  for (const auto& entry : step.rows) {
    const auto [place, is_first] = file.insert(entry);
    if (is_first) continue;
    const Dataset& rows = entry.second;
    Dataset& whole = place->second;
    if (!can_follow(rows, whole)) {
      throw Error("the rows of /" + entry.first + " differ in shape or type from step to step");
    }
    whole.shape.front() += rows.shape.front();
    std::visit(
        [&](auto& values) {
          const auto& more = std::get<std::decay_t<decltype(values)>>(rows.values);
          values.insert(values.end(), more.begin(), more.end());
        },
        whole.values);
  }
}

}  // namespace modqcd
