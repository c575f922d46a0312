#include "report/statistics/plateau.hpp"

#include <cmath>

namespace modqcd::report {
namespace {

constexpr int fewest_slices = 3;
constexpr double largest_relative_error = 0.25;
constexpr double largest_mean_square_pull = 3;
constexpr double largest_pull_at_an_end = 2;

/// Identical samples have errors of the size of rounding, which must not decide anything.
double least_error(double value) {
  return 1e-6 * std::abs(value);
}

/// The mean over a range of slices, with the weights 1/σ² from the errors of `points`.
Slices weighted_mean(const Slices& y, const std::vector<Estimate>& points, SliceRange range) {
  double sum = 0;
  double weights = 0;
  for (int t = range.first; t <= range.last; ++t) {
    const double weight = std::pow(std::hypot(points[t].error, least_error(points[t].value)), -2);
    sum += weight * y[t];
    weights += weight;
  }
  return {sum / weights};
}

class PlateauSearch {
 public:
  PlateauSearch(const Resampled& curve, bool ends_at_sink)
      : curve_(curve), points_(curve.estimates()), ends_at_sink_(ends_at_sink) {}

  /// The longest stretch with a signal on each slice. Between a source and a sink it is centred.
  [[nodiscard]] SliceRange signal_within(SliceRange window) const {
    if (ends_at_sink_) {
      while (window.size() > 0 && !has_signal(window)) window = narrowed(window);
      return window;
    }
    SliceRange longest{0, -1};
    for (SliceRange run{window.first, window.first}; run.last <= window.last; ++run.last) {
      if (!has_signal({run.last, run.last})) run.first = run.last + 1;
      if (run.size() > longest.size()) longest = run;
    }
    return longest;
  }

  /// One slice further from the source, and from the sink if there is one.
  [[nodiscard]] SliceRange narrowed(SliceRange range) const {
    return {range.first + 1, range.last - (ends_at_sink_ ? 1 : 0)};
  }

  /// Each replica takes its weights from the other bins alone. Weights from all bins would favour
  /// the slices whose bins agree by chance, and the fit's error would come out too small.
  [[nodiscard]] Resampled fit(SliceRange range) const {
    Resampled constant{weighted_mean(curve_.whole, points_, range), {}, curve_.sampling};
    for (const auto& [bin, replica] : curve_.replicas) {
      Resampled others = curve_;
      others.replicas.erase(bin);
      constant.replicas[bin] = weighted_mean(replica, others.estimates(), range);
    }
    return constant;
  }

  /// A slice's *pull* is its difference from the mean, divided by the error of that difference.
  /// Unlike the slice's own error, that leaves out the fluctuation which all slices share.
  [[nodiscard]] bool is_flat(SliceRange range) const {
    const auto minus_mean = [&](Slices y) {
      const double mean = weighted_mean(y, points_, range).front();
      for (double& value : y) value -= mean;
      return y;
    };
    const std::vector<Estimate> residuals = derive(minus_mean, curve_).estimates();
    const auto pull = [&](int t) {
      return as_normal(
          residuals[t].value / std::hypot(residuals[t].error, least_error(points_[t].value)),
          curve_.replicas.size());
    };
    double squares = 0;
    for (int t = range.first; t <= range.last; ++t) squares += std::pow(pull(t), 2);
    return squares <= largest_mean_square_pull * range.size() &&
           pull(range.first) <= largest_pull_at_an_end &&
           (!ends_at_sink_ || pull(range.last) <= largest_pull_at_an_end);
  }

 private:
  [[nodiscard]] bool has_signal(SliceRange range) const {
    return std::all_of(points_.begin() + range.first, points_.begin() + range.last + 1,
                       [](const Estimate& point) {
                         return point.error < largest_relative_error * std::abs(point.value);
                       });
  }

  const Resampled& curve_;
  std::vector<Estimate> points_;
  bool ends_at_sink_;
};

}  // namespace

bool suffices_for_errors(const Sampling& sampling) {
  return !sampling.is_of_sources && sampling.bins >= fewest_configurations;
}

std::variant<Plateau, NoPlateau> find_plateau(const Resampled& curve, const Window& window) {
  if (!suffices_for_errors(curve.sampling)) return NoPlateau::too_few_configurations;
  const SliceRange slices{window.slices.first,
                          std::min(window.slices.last, static_cast<int>(curve.whole.size()) - 1)};
  if (slices.size() < fewest_slices) return NoPlateau::too_few_slices;
  const PlateauSearch search(curve, window.ends_at_sink);
  SliceRange range = search.signal_within(slices);
  if (range.size() < fewest_slices) return NoPlateau::too_noisy;

  while (!search.is_flat(range)) {
    range = search.narrowed(range);
    if (range.size() < fewest_slices) return NoPlateau::not_flat;
  }
  // The first range to pass has as much of the excited states as its errors can hide, so a third
  // of it is given up.
  const int flat_slices = range.size();
  while (3 * range.size() > 2 * flat_slices && search.narrowed(range).size() >= fewest_slices) {
    range = search.narrowed(range);
  }
  return Plateau{range, quoted(search.fit(range))};
}

}  // namespace modqcd::report
