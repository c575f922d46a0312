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
  /// What a kind that uses this must allow in its table, and `more`.
  static Names keys_and(const Names& more);

  SinkQuarks(const Parameter& table, std::size_t count, TaskSetup& setup);

  /// Adds a line that reaches the sink as the table's quark number `like` does.
  void add_line(const Propagators& line, std::size_t like, const Parameter& table,
                TaskSetup& setup);

  [[nodiscard]] const std::vector<Propagators>& lines() const { return lines_; }
  [[nodiscard]] const SourceTask& source() const { return lines_.front().source(); }
  [[nodiscard]] bool is_wall() const { return is_wall_; }

  /// Of a measurement with one step for each of the source's.
  [[nodiscard]] TaskDeclaration declaration() const;
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const;

  /// One quark, for a step with those inputs. Only a wall has a momentum. Collective.
  [[nodiscard]] PropagatorField field(int quark, const TaskContext& context,
                                      const Momentum& momentum = {},
                                      const Coordinate& origin = {}) const;
  /// All of them, at rest. Collective.
  [[nodiscard]] std::vector<PropagatorField> fields(const TaskContext& context) const;

 private:
  std::vector<Propagators> lines_;
  std::vector<ObjectName> first_fields_;
  bool is_wall_ = false;
  std::optional<ObjectName> rotation_;
};

}  // namespace modqcd
