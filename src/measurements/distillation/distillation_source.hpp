#pragma once

#include <string>
#include <vector>

#include "measurements/sources/positions.hpp"

namespace modqcd {

/// A [source.*] of the type "distillation". A step makes a QuarkSource with 4N columns, numbered
/// N × spin + vector. It is no SourceTask, since its solves give no propagators.
class DistillationSource : public Task {
 public:
  DistillationSource(const Parameter& table, TaskSetup& setup);

  /// Null if the parameter is not the name of such a source.
  static const DistillationSource* find(const Parameter& name, const TaskSetup& setup);
  /// As find(), but it refuses the parameter instead of returning null.
  static const DistillationSource& named_by(const Parameter& name, const TaskSetup& setup);

  [[nodiscard]] int count() const { return times_.count(); }
  [[nodiscard]] int vector_count() const { return vector_count_; }
  /// The Laplacian's eigenvectors, as SliceVectors.
  [[nodiscard]] const ObjectName& vectors() const { return vectors_; }
  [[nodiscard]] int time(const Configuration& configuration, int index) const;
  /// Records /<task>/positions for a measurement on this source, and returns the time.
  int record_time(int index, TaskContext& context) const;

  [[nodiscard]] TaskDeclaration declare() const override;
  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {vectors_}; }
  [[nodiscard]] std::string identity(int index) const override { return times_.identity(index); }
  [[nodiscard]] std::string identity_on(const Configuration& configuration,
                                        int index) const override;
  void run(int index, TaskContext& context) const override;

 private:
  Positions times_;
  int vector_count_;
  ObjectName vectors_;
};

}  // namespace modqcd
