#pragma once

#include <optional>
#include <string>
#include <vector>

#include "measurements/quarks/deflation.hpp"
#include "measurements/quarks/quark.hpp"
#include "measurements/quarks/sloppy_level.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd {

/// Solves one quark on each step of a source, and records /solves. A subclass says what becomes of
/// the solutions.
class SolveTask : public Task {
 public:
  SolveTask(Quark quark, ObjectName links, std::string source, int count,
            std::optional<Deflation> deflation);

  /// It has no outputs.
  [[nodiscard]] TaskDeclaration declare() const override;
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override;
  void renumber(int index, StepResults& results) const override;

  /// The right-hand sides of one step.
  [[nodiscard]] virtual int columns() const { return FermionField::site_components; }
  /// How often an iteration applies the normal operator to one right-hand side.
  [[nodiscard]] int applications_per_iteration() const;
  /// The applications for one right-hand side on a large, thermalised lattice, if that is known.
  [[nodiscard]] std::optional<double> usual_applications() const;

 protected:
  enum Input { links_input, source_input, first_optional_input };

  [[nodiscard]] const Quark& quark() const { return quark_; }

  /// Takes the source as the job defines it. The solutions that the request receives have the
  /// quark's twist at the boundary; see twist.hpp.
  SolveReport solve(SolveRequest request, int index, TaskContext& context) const;

 private:
  [[nodiscard]] std::string title(int index) const;
  void record(const SolveReport& report, int index, TaskContext& context) const;

  Quark quark_;
  ObjectName links_;
  std::string source_;
  int count_;
  std::optional<Deflation> deflation_;
};

/// For TaskGraph::add: all of the quark and its solver that changes the answer.
std::string identity_of_solves(const Quark& quark);

}  // namespace modqcd
