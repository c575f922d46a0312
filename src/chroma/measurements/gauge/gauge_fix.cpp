#include <fmt/format.h>

#include "base/log.hpp"
#include "chroma/measurements/kinds.hpp"
#include "kernels/gauge/gauge_fixing.hpp"

namespace modqcd::chroma {
namespace {

/// Chroma's Landau gauge is the Coulomb gauge of a direction that does not exist.
GaugeCondition read_condition(const Element& direction) {
  if (direction.integer() < 0 || direction.integer() >= dimensions) return GaugeCondition::landau;
  require_time(direction);
  return GaugeCondition::coulomb;
}

double read_over_relaxation(const Element& parameters) {
  const Element factor = parameters.at("OrPara");
  if (!parameters.at("OrDo").boolean()) return 1;
  if (factor.positive_real() >= 2) {
    factor.refuse("must be less than 2, or gauge fixing does not converge");
  }
  return factor.real();
}

class GaugeFix : public Measurement {
 public:
  explicit GaugeFix(const Setup& setup)
      : Measurement(setup, "CoulGauge"),
        parameters_(setup.parameters({"1"})),
        gauge_(reads_gauge(setup.id("gauge_id"))),
        links_(reads<GaugeField>(gauge_.object.field)) {
    deck().attempt([&] { settings_.condition = read_condition(parameters_.at("j_decay")); });
    settings_.max_sweeps = parameters_.at("GFMax").integer(0);
    settings_.early_end = {parameters_.at("GFAccu").real(), read_over_relaxation(parameters_)};
    makes(setup.id("gfix_id"), comm::FieldKind::gauge, gauge_.object.foreseen_record);
    // No element reads a rotation, but its id is taken until it is erased.
    deck().define(setup.id("gauge_rot_id"), {comm::FieldKind::user, {}, {}});
    works_with(GaugeRotation::site_components);
  }

 private:
  void measure(TaskContext& context, const Writer& report) const override {
    const FixedGauge fixed =
        fix_gauge(links_(context), settings_, [&] { return context.should_stop(); });
    const GaugeField links = rotated_links(links_(context), fixed.rotation);
    if (fixed.sweeps == settings_.max_sweeps && context.lattice().communicator.is_leader()) {
      log::warning(parameters_.at("GFMax").describe(fmt::format(
          "has been reached, so gauge fixing stops early, at θ = {:.1e}", fixed.theta)));
    }
    context.report_progress(fmt::format("{}, {} sweeps, θ = {:.1e}", to_string(settings_.condition),
                                        fixed.sweeps, fixed.theta));

    write_opening(report, context, gauge_, 1);
    const Writer ending = report.open("Gauge_fixing_parameters");
    ending.add("GFAccu", settings_.early_end->accuracy);
    ending.add("GFMax", settings_.max_sweeps);
    ending.add("iterations", fixed.sweeps);
    write_observables(report.open("Gfix_observables"), links);
    deliver(context, header_from("gauge", gauge_.header(context).record_xml), links);
  }

  Element parameters_;
  GaugeInput gauge_;
  Input<GaugeField> links_;
  GaugeFixingSettings settings_;
};

}  // namespace

std::unique_ptr<Task> gauge_fix(const Setup& setup) {
  return std::make_unique<GaugeFix>(setup);
}

}  // namespace modqcd::chroma
