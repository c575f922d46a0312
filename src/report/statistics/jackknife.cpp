#include "report/statistics/jackknife.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/drawing/page.hpp"

namespace modqcd::report {
namespace {

constexpr std::size_t most_bins = 20;

void add_to(Slices& sum, const Slices& term, double weight = 1) {
  sum.resize(term.size());
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * term[i];
}

int decade_of(double number) {
  return number == 0 ? 0 : static_cast<int>(std::floor(std::log10(std::abs(number))));
}

}  // namespace

std::string as_text(const Estimate& estimate) {
  if (!std::isfinite(estimate.value)) return "";
  if (!std::isfinite(estimate.error)) return fmt::format("{:.6g}", estimate.value);
  return fmt::format("{:.6g} ± {:.3g}", estimate.value, estimate.error);
}

std::string as_rounded_text(const Estimate& estimate) {
  const auto [value, error] = estimate;
  if (!std::isfinite(value) || !std::isfinite(error)) return as_text(estimate);
  const int decade = decade_of(std::max(std::abs(value), error));
  const int exponent = decade < -3 || decade > 3 ? decade : 0;
  const int last_digit = decade_of(std::max(error, 1e-6 * std::abs(value))) - 1;
  const double unit = std::pow(10.0, exponent);
  const std::string text = fmt::format("{0:.{2}f} ± {1:.{2}f}", value / unit, error / unit,
                                       std::max(exponent - last_digit, 0));
  return exponent == 0 ? text : fmt::format("({})e{}", text, exponent);
}

std::string Sampling::description() const {
  return is_of_sources ? counted(samples, "source") + " on one configuration"
                       : counted(samples, "configuration");
}

const Slices& Resampled::without(std::size_t bin) const {
  const auto found = replicas.find(bin);
  return found != replicas.end() ? found->second : whole;
}

std::vector<Estimate> Resampled::estimates() const {
  const auto count = static_cast<double>(replicas.size());
  Slices centre;
  for (const auto& [bin, replica] : replicas) add_to(centre, replica, 1 / count);
  std::vector<Estimate> all;
  for (std::size_t t = 0; t < whole.size(); ++t) {
    double squares = 0;
    for (const auto& [bin, replica] : replicas) squares += std::pow(replica[t] - centre[t], 2);
    all.push_back({whole[t], count > 0 ? std::sqrt(squares * (count - 1) / count) : undefined});
  }
  return all;
}

double as_normal(double deviation, std::size_t bins) {
  const double freedom = static_cast<double>(bins) - 1;
  return std::sqrt((freedom - 0.5) * std::log1p(deviation * deviation / freedom));
}

Estimate quoted(const Resampled& number) {
  const auto [value, error] = number.estimates().front();
  const double freedom = static_cast<double>(number.replicas.size()) - 1;
  // as_normal makes 2 of this deviation.
  const double deviation = std::sqrt(freedom * std::expm1(4 / (freedom - 0.5)));
  return {value, error * deviation / 2};
}

void BinnedMean::add(SamplePlace configuration, const std::vector<Slices>& sources) {
  if (sources.empty() || (total_.samples > 0 && sources.front().size() != total_.sum.size())) {
    return;
  }
  is_of_sources_ = configuration.count == 1;
  if (is_of_sources_) {
    for (std::size_t i = 0; i < sources.size(); ++i) add_sample({i, sources.size()}, sources[i]);
    return;
  }
  Slices mean;
  for (const Slices& row : sources) add_to(mean, row, 1 / static_cast<double>(sources.size()));
  add_sample(configuration, mean);
}

void BinnedMean::add_sample(SamplePlace place, const Slices& sample) {
  for (Bin* bin : {&total_, &bins_[place.index * std::min(place.count, most_bins) / place.count]}) {
    add_to(bin->sum, sample);
    ++bin->samples;
  }
}

Slices BinnedMean::mean() const {
  Slices values;
  add_to(values, total_.sum, 1 / static_cast<double>(total_.samples));
  return values;
}

Resampled BinnedMean::resampled(std::size_t first, std::size_t count) const {
  const auto mean_without = [&](const Bin& bin) {
    Slices values;
    for (std::size_t i = first; i < first + count; ++i) {
      const double sum = total_.sum.at(i) - (bin.samples > 0 ? bin.sum[i] : 0);
      values.push_back(sum / static_cast<double>(total_.samples - bin.samples));
    }
    return values;
  };
  Resampled result{mean_without({}), {}, sampling()};
  if (bins_.size() < 2) return result;
  for (const auto& [number, bin] : bins_) result.replicas[number] = mean_without(bin);
  return result;
}

}  // namespace modqcd::report
