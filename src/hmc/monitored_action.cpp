#include "hmc/monitored_action.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/stopwatch.hpp"
#include "fields/back_end/runtime.hpp"
#include "kernels/forces/link_norms.hpp"

namespace modqcd::hmc {
namespace {

/// Adds the time of the kernels that are launched during its life.
class Timed {
 public:
  explicit Timed(double& seconds) : seconds_(seconds) {
    wait_for_kernels();
    watch_ = {};
  }
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() {
    wait_for_kernels();
    seconds_ += watch_.seconds();
  }

 private:
  double& seconds_;
  Stopwatch watch_;
};

}  // namespace

double MonitoredAction::refresh(const GaugeField& links, const Noise& noise) {
  const Timed timed(record_.seconds);
  return action_->refresh(links, noise);
}

double MonitoredAction::value(const GaugeField& links) {
  const Timed timed(record_.seconds);
  return action_->value(links);
}

void MonitoredAction::add_force(const AlgebraField& momenta, const GaugeField& links, double step,
                                ForceUse use) {
  const Timed timed(record_.seconds);
  if (use == ForceUse::probe) return action_->add_force(momenta, links, step, use);
  action_->add_force(force_, links, 1, use);
  const double squares = squared_norm(force_);
  const double largest = spend_force(momenta, force_, step);
  if (!std::isfinite(squares)) return;  // ΔH will show that
  ++kicks_;
  squared_forces_ += squares / static_cast<double>(dimensions * volume(links.lattice().extents()));
  record_.largest_force = std::max(record_.largest_force, largest);
}

TermRecord MonitoredAction::take_record() {
  record_.force = std::sqrt(std::exchange(squared_forces_, 0) / std::max(kicks_, 1));
  kicks_ = 0;
  record_.iterations = iterations() - recorded_iterations_;
  recorded_iterations_ = iterations();
  return std::exchange(record_, {});
}

}  // namespace modqcd::hmc
