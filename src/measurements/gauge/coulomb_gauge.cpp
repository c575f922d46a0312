#include "measurements/gauge/coulomb_gauge.hpp"

#include <fmt/core.h>

#include <utility>

#include "kernels/gauge/gauge_fixing.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/quarks/quark.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// θ is a square, so rounding lets it reach about 1e-29.
constexpr double smallest_tolerance = 1e-24;

class CoulombGaugeTask : public Task {
 public:
  CoulombGaugeTask(const GaugeFixingSettings& settings, bool may_be_skipped)
      : settings_(settings), may_be_skipped_(may_be_skipped) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::solve,
            .outputs = {rotation_object()},
            .shares_outputs = true,
            .may_be_skipped = may_be_skipped_};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {gauge_links()};
  }

  void run(int /*index*/, TaskContext& context) const override {
    try {
      const FixedGauge fixed = fix_coulomb_gauge(context.input<GaugeField>(0), settings_,
                                                 [&] { return context.should_stop(); });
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

std::optional<ObjectName> read_gauge_fix(const Parameter& table, TaskSetup& setup) {
  if (table.at("gauge_fix").choice({"coulomb", "none"}) == 1) return std::nullopt;
  GaugeFixingSettings settings;
  std::string name = "gauge/coulomb";
  if (const Parameter* tolerance = table.find("gauge_fix_tolerance")) {
    const double usual = std::exchange(settings.tolerance, tolerance->real());
    if (settings.tolerance < smallest_tolerance || settings.tolerance >= 1) {
      tolerance->refuse(fmt::format("must lie between {} and 1", smallest_tolerance));
    }
    if (settings.tolerance != usual) name += fmt::format("_{}", settings.tolerance);
  }
  if (!setup.tasks.find(name)) {
    const bool may_be_skipped = read_common_solver(setup.job).skips_failures;
    setup.tasks.add(name, std::make_unique<CoulombGaugeTask>(settings, may_be_skipped),
                    fmt::format("Coulomb gauge to {}", settings.tolerance));
  }
  return ObjectName{name};
}

}  // namespace modqcd
