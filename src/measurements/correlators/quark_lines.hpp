#pragma once

#include <optional>
#include <vector>

#include "kernels/contractions/momentum_projection.hpp"
#include "measurements/quarks/propagator.hpp"

namespace modqcd {

/// The propagators of a table's `quarks`. Its `source` is one name, or one for each quark.
std::vector<Propagators> read_quark_lines(const Parameter& table, std::size_t count,
                                          TaskSetup& setup);

/// The quarks of a hadron as they arrive at its sink: smeared for `sink_smear`, and summed over
/// each slice for `sink = "wall"`.
class SinkQuarks {
 public:
  /// The keys that this class reads, followed by `more`. Use them as TaskKind::keys.
  static Names keys_and(const Names& more);

  SinkQuarks(const Parameter& table, std::size_t count, TaskSetup& setup);

  /// Adds a further propagator, with the sink smearing of the table's quark number `like`.
  void add_line(const Propagators& line, std::size_t like, const Parameter& table,
                TaskSetup& setup);

  [[nodiscard]] const std::vector<Propagators>& lines() const { return lines_; }
  [[nodiscard]] const SourceTask& source() const { return lines_.front().source(); }
  [[nodiscard]] bool is_wall() const { return is_wall_; }

  /// The declaration of a measurement that has one step for each step of the source.
  [[nodiscard]] TaskDeclaration declaration() const;
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const;

  /// One quark at the sink, in a step with inputs(). Only a wall uses `momentum`. Collective.
  [[nodiscard]] PropagatorField field(int quark, const TaskContext& context,
                                      const Momentum& momentum = {},
                                      const Coordinate& origin = {}) const;
  /// All quarks at the sink, with no momentum. Collective.
  [[nodiscard]] std::vector<PropagatorField> fields(const TaskContext& context) const;

 private:
  std::vector<Propagators> lines_;
  std::vector<ObjectName> first_fields_;
  bool is_wall_ = false;
  std::optional<ObjectName> rotation_;
};

}  // namespace modqcd
