#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "fields/field.hpp"
#include "tasks/ensemble.hpp"
#include "tasks/registry.hpp"
#include "tasks/task.hpp"

namespace modqcd {

inline constexpr int most_source_steps = 1 << 20;

/// A source for the solver. It is made one column at a time, so it takes no memory.
struct QuarkSource {
  /// Fills `source` with the column of that number, on all of this rank's sites. Collective.
  std::function<void(int column, const FermionField& source)> fill;
};

/// The task of a [source.*] table. Each of its steps makes one QuarkSource.
class SourceTask : public Task {
 public:
  [[nodiscard]] virtual int count() const = 0;

  /// The point from which correlators count positions and times.
  [[nodiscard]] virtual Coordinate origin(const Configuration& configuration, int index) const = 0;

  /// The number of point sources that it equals in a meson, if any: L³ for a wall of noise.
  [[nodiscard]] virtual std::optional<SiteIndex> points(const Coordinate& /*lattice*/) const {
    return std::nullopt;
  }

  /// A source that is made from propagators overrides this. It reads its table again, and returns
  /// the same source made from the sloppy propagators of all-mode averaging.
  [[nodiscard]] virtual std::unique_ptr<SourceTask> from_sloppy_solves(const Parameter& /*table*/,
                                                                       TaskSetup& /*setup*/) const {
    return nullptr;
  }

  [[nodiscard]] TaskDeclaration declare() const override;

  [[nodiscard]] std::string identity_on(const Configuration& configuration,
                                        int index) const override;

  /// Records /<task>/positions for a measurement on this source, and returns the origin.
  Coordinate record_origin(int index, TaskContext& context) const;
};

/// The task's name for [source.<name>].
std::string source_task_name(const std::string& name);

/// The source that a parameter names, as in `source = "point"`.
const SourceTask& find_source(const Parameter& name, const TaskSetup& setup);

/// The name of that source. In the sloppy part of an `ama`, it may differ from the job's text.
std::string source_name(const Parameter& name, const TaskSetup& setup);

/// A label for CountedRandom. The numbers depend only on it, the seed and the index.
std::string random_label(std::string_view purpose, const std::string& source,
                         const Configuration& configuration);

}  // namespace modqcd
