#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/dataset.hpp"
#include "base/parameter.hpp"
#include "kernels/contractions/meson.hpp"
#include "tasks/task.hpp"

/// What the tasks that make correlators have in common.
namespace modqcd {

/// Reads the table's `momenta`. By default there is only the zero momentum.
std::vector<Momentum> read_momenta(const Parameter& table);

/// The items of a list of momenta. The shorthand `{ up_to = N }` is written out as such a list.
std::vector<Parameter> listed_momenta(const Parameter& value, int components);

/// The table's `momentum`; by default zero.
Momentum read_momentum(const Parameter& table);

Gamma read_gamma(const Parameter& name);

Dataset momentum_labels(const std::vector<Momentum>& momenta);

/// The attributes that state the conventions. Entries past the last slice have `boundary_sign`.
std::map<std::string, Dataset::Attribute> correlator_attributes(int boundary_sign = 1);

/// Those attributes, and the names of the table's `quark` and `source` in the form of a meson's.
std::map<std::string, Dataset::Attribute> one_quark_attributes(const Parameter& table);

/// A table's `insertions`, by default all 16, and its `momenta`.
class Insertions {
 public:
  explicit Insertions(const Parameter& table);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// Records Σ_x exp(-i p·(x - x0)) Tr[ Γ S1(x) γ5 S2(x)† γ5 ] as `correlator`, and its labels.
  /// Collective.
  void record(const PropagatorField& first, const PropagatorField& second, const Coordinate& origin,
              TaskContext& context) const;
  /// record() does two things, which these do singly: it computes, and it records the labels.
  [[nodiscard]] Dataset correlator(const PropagatorField& first, const PropagatorField& second,
                                   const Coordinate& origin) const;
  void record_labels(TaskContext& context) const;

 private:
  std::vector<std::string> names_;
  std::vector<GammaPair> pairs_;
  std::vector<Momentum> momenta_;
};

}  // namespace modqcd
