#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <string>
#include <vector>

namespace modqcd::report {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// A value for each time slice.
using Slices = std::vector<double>;

/// A mean and its error. Either may be undefined.
struct Estimate {
  double value = undefined;
  double error = undefined;
};

/// "0.94781 ± 0.0191", without the parts that are undefined.
std::string as_text(const Estimate& estimate);

/// "0.948 ± 0.019" or "(7.12 ± 0.13)e-8", rounded to two digits of the error.
std::string as_rounded_text(const Estimate& estimate);

/// What a mean was taken over. Sources on one configuration are correlated, so a sample is their
/// mean; only when there is just one configuration is each source a sample.
struct Sampling {
  std::size_t samples = 0;
  std::size_t bins = 0;
  bool is_of_sources = false;

  [[nodiscard]] std::size_t configurations() const { return is_of_sources ? 1 : samples; }
  /// "12 configurations", or "4 sources on one configuration".
  [[nodiscard]] std::string description() const;
};

/// A quantity on all samples, and its *replicas*: the same with one bin of samples left out.
struct Resampled {
  Slices whole;
  std::map<std::size_t, Slices> replicas;  ///< by that bin
  Sampling sampling;

  /// Leaving out a bin in which this quantity was not measured changes nothing.
  [[nodiscard]] const Slices& without(std::size_t bin) const;

  /// With the errors σ² = (N - 1)/N Σ_i (f_i - <f>)² from the N replicas f_i.
  [[nodiscard]] std::vector<Estimate> estimates() const;
};

/// An error from few bins is often too small by chance, so a deviation divided by it follows
/// Student's distribution. This gives nearly the normal deviation that is just as likely.
double as_normal(double deviation, std::size_t bins);

/// The first entry, as the table of results quotes it. Its error is widened by Student's factor, so
/// that two errors cover the true value in 95% of cases however few the bins are.
Estimate quoted(const Resampled& number);

/// Applies a function of Slices to the inputs as a whole, and to each of their replicas.
template <class Formula, class... Inputs>
Resampled derive(const Formula& formula, const Inputs&... inputs) {
  const auto is_poorer = [](const Sampling& a, const Sampling& b) { return a.samples < b.samples; };
  Resampled result{formula(inputs.whole...), {}, std::min({inputs.sampling...}, is_poorer)};
  if ((inputs.replicas.empty() || ...)) return result;
  for (const Resampled* input : {&inputs...}) {
    for (const auto& replica : input->replicas) {
      const std::size_t bin = replica.first;
      if (!result.replicas.contains(bin)) result.replicas[bin] = formula(inputs.without(bin)...);
    }
  }
  return result;
}

/// Says that a sample is number `index` of `count`, in the order of the Markov chain.
struct SamplePlace {
  std::size_t index;
  std::size_t count;
};

/// The mean of an array over samples. Neighbours share one of at most 20 bins, so the errors take
/// in autocorrelation up to the length of a bin, and the memory does not grow with the ensemble.
class BinnedMean {
 public:
  /// Takes a row for each source of one configuration. Rows whose length is not that of the first
  /// configuration's are of another measurement, and are left out.
  void add(SamplePlace configuration, const std::vector<Slices>& sources);

  [[nodiscard]] Sampling sampling() const { return {total_.samples, bins_.size(), is_of_sources_}; }
  [[nodiscard]] Slices mean() const;
  [[nodiscard]] Resampled resampled() const { return resampled(0, total_.sum.size()); }
  /// Of `count` entries of the array.
  [[nodiscard]] Resampled resampled(std::size_t first, std::size_t count) const;

 private:
  struct Bin {
    Slices sum;
    std::size_t samples = 0;
  };

  void add_sample(SamplePlace place, const Slices& sample);

  Bin total_;
  std::map<std::size_t, Bin> bins_;
  bool is_of_sources_ = false;
};

}  // namespace modqcd::report
