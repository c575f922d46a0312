#pragma once

#include <functional>
#include <string>
#include <vector>

namespace modqcd::report {

/// A value for each time slice.
using Slices = std::vector<double>;

/// A mean and its error. Either is NaN where it is not defined.
struct Estimate {
  double value = 0;
  double error = 0;
};

/// "0.94781 ± 0.0191", without the parts that are not defined.
std::string as_text(const Estimate& estimate);

/// The measurements of one correlator. Sources on one configuration are correlated, so a sample is
/// their mean; only when there is just one configuration is each source a sample.
class Samples {
 public:
  /// Takes a row for each source. Throws an InputError if the time extent has changed.
  void add_configuration(const std::vector<Slices>& sources);

  [[nodiscard]] const std::vector<Slices>& all() const {
    return configurations_.size() == 1 ? first_sources_ : configurations_;
  }

  /// "12 configurations", or "4 sources on one configuration".
  [[nodiscard]] std::string description() const;

 private:
  std::vector<Slices> configurations_;
  std::vector<Slices> first_sources_;
};

/// A function of the means of several correlators.
using Formula = std::function<Slices(const std::vector<Slices>& means)>;

/// The formula on the means, with its error from leaving out each of the N samples in turn:
/// σ² = (N - 1)/N Σ_i (f_i - <f>)². Gives nothing unless all inputs have the same N > 0.
std::vector<Estimate> jackknife(const std::vector<const Samples*>& inputs, const Formula& formula);

}  // namespace modqcd::report
