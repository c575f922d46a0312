#pragma once

#include <string>

#include "measurements/distillation/distillation_source.hpp"

namespace modqcd {

/// τ(t) = V(t)† S of one quark, for each step of a distillation source. However many measurements
/// ask for the same pair, it is solved once.
class Perambulators {
 public:
  Perambulators(const Parameter& quark, const Parameter& source, TaskSetup& setup);

  [[nodiscard]] const DistillationSource& source() const { return source_; }

  /// SliceMatrices whose rows and columns are numbered N × spin + vector.
  [[nodiscard]] ObjectName matrices(int index) const { return {task_, index}; }

  /// Of a measurement that makes `copies` of them, with one step for each of the source's.
  [[nodiscard]] TaskDeclaration declaration(int copies) const;

 private:
  const DistillationSource& source_;
  std::string task_;
  ObjectType type_;
};

}  // namespace modqcd
