#include "schedule/tail.hpp"

#include <algorithm>

namespace modqcd {

Tail::Tail(const CostModel& model, int configurations, const StepSelection& selection)
    : model_(model), light_steps_(model.activities()) {
  const Plan& plan = model.job().plan;
  const auto is_heavy = [&](int input) -> bool { return is_heavy_[plan.objects[input].producer]; };
  for (const Plan::Step& step : plan.steps) {
    is_heavy_.push_back(step.role == Role::solve || step.role == Role::hmc ||
                        std::ranges::any_of(step.inputs, is_heavy));
  }
  for (int configuration = 0; configuration < configurations; ++configuration) {
    const std::vector<bool> selected = selection(configuration);
    for (int step = 0; step < std::ssize(selected); ++step) {
      if (selected[step]) count({configuration, step}, 1);
    }
  }
  had_heavy_steps_ = heavy_steps_ > 0;
}

double Tail::seconds(const std::vector<Roles>& groups) const {
  double sum = 0;
  for (int activity = 0; activity < model_.activities(); ++activity) {
    const std::optional<Role> role = model_.task_of(activity).role;
    if (!role || light_steps_[activity] == 0) continue;
    double steps_per_second = 0;
    for (int group = 0; group < std::ssize(groups); ++group) {
      const double each = model_.seconds(activity, group);
      if (groups[group][*role] && !does_heavy_work(groups[group]) && each > 0)
        steps_per_second += 1 / each;
    }
    if (steps_per_second > 0) sum += light_steps_[activity] / steps_per_second;
  }
  return sum;
}

void Tail::count(Item step, int change) {
  (is_heavy_[step.number] ? heavy_steps_ : light_steps_[model_.activity_of(step)]) += change;
}

}  // namespace modqcd
