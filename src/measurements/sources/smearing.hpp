#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fields/columns.hpp"
#include "kernels/gauge/quark_smearing.hpp"
#include "measurements/gauge/smeared_links.hpp"
#include "tasks/registry.hpp"

namespace modqcd {

/// What to tell a user whose smearing has so few steps that it roughens the quark.
std::optional<std::string> too_few_steps(const Gaussian& shape);

/// A `smear` or `sink_smear` table: Gaussian smearing, on plain or smeared links.
class Smearing {
 public:
  Smearing(const Gaussian& shape, ObjectName links) : shape_(shape), links_(std::move(links)) {}

  /// Nothing if the table lacks the key.
  static std::optional<Smearing> read(const Parameter& table, std::string_view key,
                                      TaskSetup& setup);

  /// One for each of `count` quarks, from one table or from a list of them. None without the key.
  static std::vector<Smearing> read_each(const Parameter& table, std::string_view key,
                                         std::size_t count, TaskSetup& setup);

  /// The GaugeField to smear on. It is made once on each configuration.
  [[nodiscard]] const ObjectName& links() const { return links_; }
  /// A text that is the same for equal smearings.
  [[nodiscard]] const std::string& identity() const { return identity_; }

  /// Smears each column that `fill` gives. If all lie on one slice, `only_slice` saves work.
  [[nodiscard]] ColumnFunction after(ColumnFunction fill, const GaugeField& links,
                                     std::optional<int> only_slice = {}) const;
  [[nodiscard]] PropagatorField applied_to(const PropagatorField& propagator,
                                           const GaugeField& links,
                                           std::optional<int> only_slice = {}) const;

 private:
  Smearing(const Parameter& table, TaskSetup& setup);

  Gaussian shape_;
  ObjectName links_;
  std::string identity_;
};

}  // namespace modqcd
