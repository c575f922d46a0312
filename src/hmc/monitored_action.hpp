#pragma once

#include "hmc/action.hpp"

namespace modqcd::hmc {

/// What one term of the action did in a trajectory. On a link, |F|² = -tr F².
struct TermRecord {
  double force = 0;          ///< the root mean square of |F| over links and kicks
  double largest_force = 0;  ///< on any link, in any kick
  std::int64_t iterations = 0;
  double seconds = 0;
};

/// A term that also measures itself.
class MonitoredAction final : public Action {
 public:
  /// `force` is all zeros between calls, so terms may share it.
  MonitoredAction(std::unique_ptr<Action> action, AlgebraField force)
      : action_(std::move(action)), force_(std::move(force)) {}

  [[nodiscard]] int halo_depth() const override { return action_->halo_depth(); }
  double refresh(const GaugeField& links, const Noise& noise) override;
  [[nodiscard]] double value(const GaugeField& links) override;
  void add_force(const AlgebraField& momenta, const GaugeField& links, double step,
                 ForceUse use) override;
  [[nodiscard]] std::int64_t iterations() const override { return action_->iterations(); }

  /// What the term has done since the last call.
  TermRecord take_record();

 private:
  std::unique_ptr<Action> action_;
  AlgebraField force_;
  std::int64_t recorded_iterations_ = 0;
  int kicks_ = 0;
  double squared_forces_ = 0;
  TermRecord record_;
};

}  // namespace modqcd::hmc
