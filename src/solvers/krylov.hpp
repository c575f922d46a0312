#pragma once

#include <memory>

#include "base/quark_action.hpp"
#include "base/solver_settings.hpp"
#include "fields/back_end/runtime.hpp"
#include "solvers/bicgstab.hpp"
#include "solvers/block_cg.hpp"
#include "solvers/conjugate_gradient.hpp"
#include "solvers/multigrid/two_level.hpp"

namespace modqcd {

/// The same settings, with the action's usual method if they name none.
SolverSettings with_method_for(const QuarkAction& action, SolverSettings settings);

/// Whether the method takes a few columns at a time, and needs no preparation: CG or BiCGStab.
bool is_plain(const SolverSettings& settings);

/// The precision of the iterations: that of the settings, or the usual one of their method. Block
/// CG needs single.
SolverPrecision inner_precision(const SolverSettings& settings);

/// The columns that are solved together: as the settings say, or else what suits their method best.
int batch_size(const SolverSettings& settings, bool is_gpu = back_end().is_gpu);

/// The method that the settings name, or else CG.
class KrylovInverter final : public Inverter {
 public:
  /// Only the multigrid needs `modes`. Collective.
  KrylovInverter(LinearOperator& a, const SolverSettings& settings, const CompressedModes* modes);

  Iterations solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) override;

  /// It is higher than that of the settings after a stall.
  [[nodiscard]] SolverPrecision precision() const { return cg_.precision(); }

  /// How often one iteration applies A†A to each column.
  static int applications_per_iteration(const SolverSettings& settings);

  /// For each column of a batch: all that a solve holds at once, with b and x.
  static std::size_t bytes_needed(SiteIndex local_sites, int ls, const SolverSettings& settings,
                                  bool is_gpu);

 private:
  LinearOperator& a_;
  SolverMethod method_;
  std::unique_ptr<TwoLevelPreconditioner> two_level_;
  ConjugateGradient cg_;
  BlockConjugateGradient block_cg_{a_, cg_};
  BiCGStab bicgstab_{a_, cg_.precision(), cg_};
};

}  // namespace modqcd
