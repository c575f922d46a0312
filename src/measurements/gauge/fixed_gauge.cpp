#include "measurements/gauge/fixed_gauge.hpp"

#include <fmt/format.h>

#include <utility>

#include "measurements/gauge/links.hpp"
#include "measurements/quarks/quark.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// θ is a square, so rounding lets it reach about 1e-29.
constexpr double smallest_theta = 1e-24;

class GaugeFixingTask : public Task {
 public:
  GaugeFixingTask(const GaugeFixingSettings& settings, bool may_be_skipped)
      : settings_(settings), may_be_skipped_(may_be_skipped) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::solve,
            .outputs = {rotation_object()},
            .shares_outputs = true,
            .may_be_skipped = may_be_skipped_,
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {gauge_links()};
  }

  void run(int /*index*/, TaskContext& context) const override {
    try {
      const FixedGauge fixed =
          fix_gauge(context.input<GaugeField>(0), settings_, [&] { return context.should_stop(); });
      context.record_whole("theta", {{}, std::vector{fixed.theta}});
      context.record_whole("sweeps", {{}, std::vector<std::int64_t>{fixed.sweeps}});
      context.set_output(0, fixed.rotation);
    } catch (const SolveError& error) {
      throw SolveError(fmt::format("{}: {}", context.configuration().name, error.what()));
    }
  }

 private:
  GaugeFixingSettings settings_;
  bool may_be_skipped_;
};

}  // namespace

std::optional<ObjectName> read_gauge_fix(const Parameter& table, TaskSetup& setup,
                                         GaugeCondition condition) {
  const std::string word = condition == GaugeCondition::coulomb ? "coulomb" : "landau";
  if (table.at("gauge_fix").choice({word, "none"}) == 1) return std::nullopt;
  GaugeFixingSettings settings{.condition = condition};
  std::string name = "gauge/" + word;
  const Parameter& tolerance = table.at_or("gauge_fix_tolerance", settings.tolerance);
  const double usual = std::exchange(settings.tolerance, tolerance.real());
  if (settings.tolerance < smallest_theta || settings.tolerance >= 1) {
    tolerance.refuse(fmt::format("must lie between {} and 1", smallest_theta));
  }
  if (settings.tolerance != usual) name += fmt::format("_{}", settings.tolerance);
  if (!setup.tasks.find(name)) {
    const bool may_be_skipped = read_common_solver(setup.job).skips_failures;
    setup.tasks.add(name, std::make_unique<GaugeFixingTask>(settings, may_be_skipped),
                    fmt::format("{} to {}", to_string(condition), settings.tolerance));
  }
  return ObjectName{name};
}

ColumnFunction source_in_fixed_gauge(const Profile& profile,
                                     const std::optional<GaugeRotation>& rotation) {
  return [profile, rotation](int column, const FermionField& source) {
    set_diagonal_source(source, profile, column);
    if (rotation) rotate_back(source, *rotation);
  };
}

}  // namespace modqcd
