#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fields/algebra/gamma.hpp"
#include "report/drawing/plot.hpp"
#include "report/physics/correlator_kinds.hpp"

namespace modqcd::report {

/// In units of 2π/L.
using LatticeMomentum = std::array<std::int64_t, 3>;

/// A meson's matrices.
struct SinkAndSource {
  Gamma sink;
  Gamma source;
};

/// One function of time in a correlator, such as a meson's for one pair of matrices and one
/// momentum. It is the real part or the imaginary one, whichever is larger.
struct Channel {
  std::string label;  ///< such as "g5, g5, p = (1, 0, 0)"
  std::optional<SinkAndSource> gammas;
  LatticeMomentum momentum;
  Resampled values;
  std::size_t index = 0;  ///< among the correlator's channels
  bool is_imaginary = false;
};

/// A plot without curves, whose title says what it shows and from how many samples.
Plot plot_in_time(const std::string& name, const Sampling& sampling, const std::string& y_label);

/// One dataset of one measurement, averaged over its sources and binned over the configurations.
class Correlator {
 public:
  /// Takes its shape, attributes and labels from this configuration, but not yet its numbers.
  Correlator(CorrelatorKind kind, const std::string& measurement, const std::string& name,
             const Dataset& dataset, const Datasets& results);

  /// Throws an InputError if the time extent has changed.
  void add(SamplePlace configuration, const Dataset& dataset);

  [[nodiscard]] CorrelatorKind kind() const { return kind_; }
  [[nodiscard]] const std::string& measurement() const { return measurement_; }
  /// "pion" for the dataset pion/correlator, and else the whole path.
  [[nodiscard]] std::string title() const;
  [[nodiscard]] Plot plot(const std::string& y_label) const;
  [[nodiscard]] int times() const { return static_cast<int>(shape_.back()); }

  /// Nothing if the dataset lacks it, or has it with another type.
  template <class T>
  [[nodiscard]] std::optional<T> attribute(const std::string& name) const {
    const auto found = attributes_.find(name);
    if (found == attributes_.end() || !std::holds_alternative<T>(found->second)) return {};
    return std::get<T>(found->second);
  }

  /// The measurement's integer dataset of that name; empty if there is none.
  [[nodiscard]] const std::vector<std::int64_t>& integers(const std::string& name) const {
    return values_of<std::int64_t>(labels_, name);
  }

  /// The few that are worth a look: those with the lowest momenta, and among them the largest.
  [[nodiscard]] std::vector<Channel> leading_channels() const;

  /// The same channel as one of another correlator. Nothing if this one does not have it.
  [[nodiscard]] std::optional<Resampled> counterpart(const Channel& channel) const;

  /// The real part of the first channel that fits. It may be stored with the sink's matrix negated.
  [[nodiscard]] std::optional<Resampled> find(const std::optional<SinkAndSource>& gammas = {},
                                              const LatticeMomentum& momentum = {}) const;

 private:
  [[nodiscard]] std::size_t channel_count() const;
  /// The channel's label, matrices and momentum, without its values.
  [[nodiscard]] Channel describe(std::size_t channel) const;

  CorrelatorKind kind_;
  std::string measurement_;
  std::string name_;
  std::vector<std::size_t> shape_;  ///< without the axis of the sources
  std::map<std::string, Dataset::Attribute> attributes_;
  Datasets labels_;
  BinnedMean real_;
  BinnedMean imaginary_;
};

/// All correlators of an ensemble.
class Correlators {
 public:
  void add(SamplePlace configuration, const Datasets& results);

  /// In the natural order of their paths.
  [[nodiscard]] std::vector<const Correlator*> of_kind(CorrelatorKind kind) const;
  /// Null if there is none.
  [[nodiscard]] const Correlator* find(const std::string& measurement,
                                       const std::string& name = "correlator") const;

  /// The extents x, y, z and t. Empty for results of version 1, which do not record them.
  [[nodiscard]] const std::vector<std::int64_t>& lattice() const { return lattice_; }

 private:
  struct InNaturalOrder {
    bool operator()(const std::string& a, const std::string& b) const;
  };

  std::map<std::string, Correlator, InNaturalOrder> by_path_;
  std::vector<std::int64_t> lattice_;
};

}  // namespace modqcd::report
