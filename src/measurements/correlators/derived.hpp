// For measurements that build on the results of others.
#pragma once

#include <initializer_list>
#include <string_view>

#include "tasks/registry.hpp"

namespace modqcd {

/// A task without steps. It makes its datasets from those of others, in Task::complete.
class DerivedTask : public Task {
 public:
  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract, .steps = 0, .is_measurement = true};
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }
  void run(int /*index*/, TaskContext& /*context*/) const override {}
};

/// The table of the measurement that a parameter names, which must have one of these types. It must
/// stand earlier in the job, so that its datasets are complete first.
const Parameter& earlier_measurement(const Parameter& name,
                                     std::initializer_list<std::string_view> types,
                                     const TaskSetup& setup);

/// A "meson" that is a sum over mesons from single points to single points, which may be smeared.
struct PointToPointMeson {
  /// `name` is the job's value that names the table `meson`. It is refused for any other meson.
  PointToPointMeson(const Parameter& meson, const Parameter& name, const TaskSetup& setup);

  const Parameter& source;  ///< the name of both quarks' source
  SiteIndex points = 1;     ///< an entry of the source sums the mesons of so many points
  bool is_smeared = false;  ///< at either end
};

}  // namespace modqcd
