#pragma once

#include <string>

#include "chroma/measurement.hpp"
#include "measurements/quarks/propagator.hpp"
#include "tasks/step_results.hpp"

namespace modqcd::chroma {

/// The parameters of a PROPAGATOR, which an FH_PROPAGATOR has too.
class Solve {
 public:
  Solve(Element parameters, const ObjectName& links, Deck& deck);

  [[nodiscard]] const QuarkAction& action() const { return quark_.action; }
  [[nodiscard]] bool wants_ward_sums() const { return wants_ward_sums_; }

  /// Adds the task that solves for the object `id` on a QuarkSource. Messages say `source_name`.
  SolveOutputs add(const Element& id, const ObjectName& source, const std::string& source_name,
                   Deck& deck) const;

  /// The record of a solution, given that of the source or of a propagator that it is made from.
  [[nodiscard]] std::string record(const Element& source) const;

 private:
  Element parameters_;
  Quark quark_;
  ObjectName links_;
  bool wants_ward_sums_ = false;
};

/// Adds <tag>, with what each column took, and <Relaxation_Iterations>. Returns the first.
Writer write_columns(const Writer& report, const std::string& tag, const StepResults& solves);

}  // namespace modqcd::chroma
