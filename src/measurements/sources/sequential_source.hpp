#pragma once

#include <string>
#include <vector>

#include "kernels/contractions/meson.hpp"
#include "measurements/correlators/baryon_species.hpp"
#include "measurements/sources/smearing.hpp"

namespace modqcd {

/// A two-point function on its sink slice is Σ_x Tr[ M(x) S(x) ] to first order in the propagator S
/// of one flavour. This source is γ5 M† γ5, so that its solution Σ gives
/// γ5 Σ(y)† γ5 = Σ_x M(x) S(x, y): all of the hadron but the line from its source to a current at
/// y. A coherent source is the sum of those of several consecutive entries of the hadron's source.
class SequentialSource : public SourceTask {
 public:
  SequentialSource(const Parameter& table, TaskSetup& setup);

  /// The quark line on which the current acts. The source leaves it open.
  [[nodiscard]] const Propagators& struck() const { return lines_[struck_]; }
  /// The hadron's own source.
  [[nodiscard]] const SourceTask& start() const { return lines_.front().source(); }
  /// The step that has the sink of this entry of start().
  [[nodiscard]] int step_of(int entry) const { return entry / coherent_; }
  [[nodiscard]] int separation() const { return separation_; }
  [[nodiscard]] const Momentum& momentum() const { return momentum_; }
  [[nodiscard]] int boundary_sign() const;

  [[nodiscard]] int count() const override { return start().count() / coherent_; }
  [[nodiscard]] Coordinate origin(const Configuration& configuration, int index) const override;
  [[nodiscard]] std::unique_ptr<SourceTask> from_sloppy_solves(const Parameter& table,
                                                               TaskSetup& setup) const override;
  [[nodiscard]] TaskDeclaration declare() const override;
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override;
  [[nodiscard]] std::string identity(int index) const override;
  void run(int index, TaskContext& context) const override;

 private:
  void read_coherent(const Parameter& value, TaskSetup& setup);

  /// A meson needs only its spectator, the line on which the current does not act.
  [[nodiscard]] int first_needed_line() const { return baryon_ != nullptr ? 0 : 1; }
  [[nodiscard]] int needed_lines() const {
    return static_cast<int>(lines_.size()) - first_needed_line();
  }

  /// The links that the line is smeared on.
  [[nodiscard]] const GaugeField& links_of(int line, const TaskContext& context) const;

  /// γ5 M† γ5 without the sink's phase and without the smearing of the open line.
  [[nodiscard]] PropagatorField open_hadron(const std::vector<PropagatorField>& quarks,
                                            int slice) const;
  /// The same with that phase, for one of a step's entries.
  [[nodiscard]] PropagatorField one_sink(int index, int member, const TaskContext& context) const;

  const BaryonSpecies* baryon_;  ///< null for a meson
  std::vector<Propagators> lines_;
  int struck_ = 0;
  int separation_;
  Momentum momentum_;
  int coherent_ = 1;
  std::vector<Smearing> smearings_;         ///< by line, or none
  std::vector<ObjectName> smearing_links_;  ///< theirs, each once
  GammaPair gammas_{gamma_5, gamma_5};
  BaryonTerms terms_;
};

}  // namespace modqcd
