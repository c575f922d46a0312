#pragma once

#include <optional>
#include <vector>

#include "fields/profiles.hpp"
#include "measurements/sources/source.hpp"

namespace modqcd {

/// exp(i p·x) on all sites of the fixed gauge, which is G(x)† exp(i p·x) in the links' own.
class PlaneWaveSource : public SourceTask {
 public:
  /// The numbers n of p_μ = 2π n_μ / L_μ.
  using FourMomentum = std::array<double, dimensions>;

  PlaneWaveSource(const Parameter& table, TaskSetup& setup);

  [[nodiscard]] const FourMomentum& momentum(int index) const { return momenta_[index]; }
  /// The GaugeRotation G, if the gauge is fixed.
  [[nodiscard]] const std::optional<ObjectName>& rotation() const { return rotation_; }

  [[nodiscard]] int count() const override { return static_cast<int>(momenta_.size()); }
  [[nodiscard]] Coordinate origin(const Configuration& configuration, int index) const override;
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override;
  [[nodiscard]] std::string identity(int index) const override;
  void run(int index, TaskContext& context) const override;

 private:
  std::vector<FourMomentum> momenta_;
  std::optional<ObjectName> rotation_;
};

}  // namespace modqcd
