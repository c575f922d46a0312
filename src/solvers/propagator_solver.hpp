#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "base/quark_action.hpp"
#include "base/solver_settings.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/field.hpp"
#include "kernels/dirac/ward_sums.hpp"

namespace modqcd {

struct CompressedModes;
struct StandIn;

/// Which solve's memory is asked for.
struct MemoryCase {
  bool is_gpu = back_end().is_gpu;
  bool may_stall = true;  ///< in half precision, so that it goes on in single
};

/// The settings' slice_tolerance, or its default. Infinite if the settings ask for no refinement.
double slice_tolerance(const SolverSettings& settings);

/// What to solve for, and where the answers go. Every rank makes the calls in the same order.
struct SolveRequest {
  int columns = 12;
  /// Fills every local site of the 4D source η of one column.
  std::function<void(int column, const FermionField& source)> make_source;
  /// Receives the 4D quark field q of one column, valid during the call.
  std::function<void(int column, const FermionField& quark)> take_quark;
  /// Optional: receives the slices ψ_s of the 5D solution in the same way.
  std::function<void(int column, int slice, const FermionField& solution)> take_slice{};
  bool wants_ward_sums = false;  ///< only of a domain-wall quark
  /// Optional: asked a few times a second. If any rank says yes, all throw StoppedEarly.
  std::function<bool()> should_stop{};
  /// Optional: for each column, where the iteration starts. See starting_guesses. With a stand-in,
  /// these and the modes are the stand-in's.
  std::vector<FermionBlock> guesses{};
  /// Optional: the weighted modes that gave them, to deflate again on the way.
  std::vector<FermionBlock> modes{};
  /// Whether a column that has not converged after max_iterations is handed over as it is.
  bool may_end_at_limit = false;
  /// The set-up, which the multigrid must have. With a stand-in it is the stand-in's.
  const CompressedModes* compressed_modes = nullptr;
};

struct SolveReport {
  std::vector<SolveRecord> columns;
  WardSums ward;                ///< summed over the columns; the same on every rank
  int stand_in_iterations = 0;  ///< that part of the iterations, summed over the columns
};

/// Solves the Dirac equation on one gauge field. It holds all its working memory, so keep
/// one at a time. All calls are collective.
class PropagatorSolver {
 public:
  /// With a stand-in, it solves by MADWF.
  PropagatorSolver(const GaugeField& links, const QuarkAction& action,
                   const SolverSettings& settings, const StandIn* stand_in = nullptr);
  PropagatorSolver(PropagatorSolver&&) noexcept;
  PropagatorSolver& operator=(PropagatorSolver&&) noexcept;
  ~PropagatorSolver();

  /// Throws SolveError for NaN, stagnation or the iteration limit, and can be used again after.
  SolveReport solve(const SolveRequest& request);

  /// The least that an iteration moves through this rank's memory, for each right-hand side.
  [[nodiscard]] double bytes_per_iteration() const;

  /// The back end's memory that a solver takes on a rank with this many sites.
  static std::size_t bytes_needed(SiteIndex local_sites, const QuarkAction& action,
                                  const SolverSettings& settings, const StandIn* stand_in = nullptr,
                                  const MemoryCase& memory_case = {});

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// For each 4D source, the part of the reduced system's solution that lies in the weighted modes of
/// solvers/deflation.hpp. All columns share two passes over the modes. Collective.
std::vector<FermionBlock> starting_guesses(
    const GaugeField& links, const QuarkAction& action, Blocks modes, int columns,
    const std::function<void(int column, const FermionField& source)>& make_source);

}  // namespace modqcd
