#include "hmc/sea/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace modqcd::hmc {
namespace {

constexpr double wanted_acceptance = 0.85;
constexpr int most_samples = 50;
/// So many trajectories are enough to judge a number of steps by.
constexpr int trial = 4;

double to_three_digits(double x) {
  const double scale = std::pow(10, 2 - std::floor(std::log10(x)));
  return std::round(x * scale) / scale;
}

}  // namespace

// Far from equilibrium, even a good step gives a ΔH that grows with the volume.
Tuner::Tuner(const Sea& sea, Dynamics first, const Coordinate& lattice, int trajectories)
    : sea_(sea),
      dynamics_(std::move(first)),
      trajectories_(trajectories),
      most_steps_(10 * std::min(dynamics_.integrator.steps, most_usual_steps)),
      wild_delta_h_(10 + 0.01 * static_cast<double>(volume(lattice))),
      forces_(dynamics_.ratios.size()) {}

void Tuner::observe(int trajectory, const TrajectoryRecord& record) {
  const int settled = trajectories_ / 3;
  if (trajectory > settled) {
    if (!sea_.tunes_steps) return;
    samples_.push_back({static_cast<double>(dynamics_.integrator.steps), std::abs(record.delta_h)});
    // The later half of the trajectories is the nearer to equilibrium.
    while (std::ssize(samples_) > std::min(most_samples, (trajectory + 1) / 2)) {
      samples_.pop_front();
    }
    choose_steps(trajectories_ - trajectory);
    return;
  }

  const bool is_wild = record.delta_h > wild_delta_h_;
  if (is_wild && sea_.tunes_steps) raise_steps();
  for (std::size_t i = 0; i < forces_.size() && !is_wild && 2 * trajectory > settled; ++i) {
    forces_[i] += record.terms[i + 1].largest_force;
  }
  if (trajectory < settled || settled < trial) return;
  const std::vector<Ratio>& ratios = dynamics_.ratios;
  for (std::size_t first = 0, i = 0; i < ratios.size(); ++i) {
    if (ratios[i].heavy_mass != 1) continue;
    if (!sea_.quarks[ratios[i].quark].hasenbusch) balance_masses(first, i + 1);
    first = i + 1;
  }
}

// Each ratio's force is taken to be spread evenly over the cube roots of its masses. The new masses
// cut the sum into equal shares, and go only half the way there, since the model is rough.
void Tuner::balance_masses(std::size_t first, std::size_t end) {
  const std::span ratios = std::span(dynamics_.ratios).subspan(first, end - first);
  const std::span forces = std::span(forces_).subspan(first, end - first);
  if (std::ranges::count(forces, 0.0) > 0) return;
  const std::vector<Ratio> former(ratios.begin(), ratios.end());
  const double share =
      std::reduce(forces.begin(), forces.end()) / static_cast<double>(ratios.size());
  std::size_t holder = 0;
  double within = 0;  // the force from the start of that ratio to the new mass
  for (std::size_t i = 0; i + 1 < ratios.size(); ++i) {
    for (within += share; within > forces[holder]; ++holder) within -= forces[holder];
    const double balanced =
        std::lerp(std::cbrt(std::abs(former[holder].mass)), std::cbrt(former[holder].heavy_mass),
                  within / forces[holder]);
    const double root = (balanced + std::cbrt(former[i].heavy_mass)) / 2;
    ratios[i].heavy_mass = ratios[i + 1].mass = to_three_digits(root * root * root);
  }
}

// With fewer steps the integrator may turn unstable, which the scaling of ΔH does not predict. So
// the number of steps falls by a fifth at most, only after `trial` trajectories with the present
// number, and only while enough trajectories are left to try the new one.
void Tuner::choose_steps(int trajectories_left) {
  const int present = dynamics_.integrator.steps;
  const auto tried = std::ranges::count(samples_, present, &Sample::steps);
  const bool may_fall = tried >= trial && trajectories_left >= 2 * trial;
  int steps = may_fall ? std::max(1, present - std::max(1, present / 5)) : present;
  const int highest = std::min(most_steps_, present + (present + 1) / 2);
  while (steps < highest && acceptance_at(steps) < wanted_acceptance) ++steps;
  set_steps(sea_, steps, dynamics_.integrator);
}

// In equilibrium the acceptance is the mean of 2 / (1 + exp |ΔH|), which a rare spike does not
// upset. Each sample's ΔH is scaled to this number of steps. Samples that were taken with more
// steps are used only if there are too few others.
double Tuner::acceptance_at(int steps) const {
  const auto is_coarser = [&](const Sample& sample) { return sample.steps <= steps; };
  const bool takes_all = std::ranges::count_if(samples_, is_coarser) < trial;
  const int order = order_of(dynamics_.integrator.scheme);
  double sum = 0;
  int count = 0;
  for (const Sample& sample : samples_) {
    if (!takes_all && !is_coarser(sample)) continue;
    // A spike says that its steps were too few, but little about others.
    constexpr double spike = 10;
    const double delta_h = std::min(sample.delta_h, spike) * std::pow(sample.steps / steps, order);
    sum += 2 / (1 + std::exp(delta_h));
    ++count;
  }
  return sum / count;
}

void Tuner::raise_steps() {
  const int present = dynamics_.integrator.steps;
  set_steps(sea_, std::min(most_steps_, present + (present + 3) / 4), dynamics_.integrator);
}

std::vector<double> Tuner::state() const {
  std::vector<double> values = dynamics_.tuned_values();
  values.insert(values.end(), forces_.begin(), forces_.end());
  for (const Sample& sample : samples_) values.insert(values.end(), {sample.steps, sample.delta_h});
  return values;
}

bool Tuner::restore(std::span<const double> state) {
  const std::size_t tuned = dynamics_.tuned_values().size();
  const std::size_t fixed = tuned + forces_.size();
  if (state.size() < fixed || (state.size() - fixed) % 2 != 0) return false;
  dynamics_.set_tuned_values(state.data());
  std::ranges::copy(state.subspan(tuned, forces_.size()), forces_.begin());
  samples_.clear();
  for (std::size_t i = fixed; i < state.size(); i += 2)
    samples_.push_back({state[i], state[i + 1]});
  return true;
}

}  // namespace modqcd::hmc
