#pragma once

// The solver for domain-wall and clover quarks, for a host code's own links and sources. C++17.

#include <mpi.h>

#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "modqcd/field.hpp"

namespace modqcd::api {

enum class ActionKind : std::int64_t { domain_wall, clover };

/// For a lattice that is finer in time. All zeros stand for an isotropic one.
struct Anisotropy {
  double xi_0 = 0;
  double nu = 0;
  double csw_time = 0;  ///< in the planes with time; the others have csw / xi_0
};

/// The Möbius operator, by default Shamir's; or the Wilson-clover operator.
struct Action {
  double mass = 0;
  double m5 = 0;
  int ls = 0;
  std::vector<double> b{1};  ///< one value, or one for each slice
  std::vector<double> c{0};
  std::array<std::complex<double>, 4> boundary{1.0, 1.0, 1.0, -1.0};
  ActionKind kind = ActionKind::domain_wall;
  double csw = 0;
  Anisotropy anisotropy{};
  std::array<std::int64_t, 3> reserved{};

  /// With csw = 0 it is Wilson's action.
  static Action clover(double mass, double csw, const Anisotropy& anisotropy = {}) {
    Action action{mass};
    action.kind = ActionKind::clover;
    action.csw = csw;
    action.anisotropy = anisotropy;
    return action;
  }
};

struct SolverOptions {
  double tolerance = 1e-8;  ///< on the true residual
  int max_iterations = 100000;
  /// Which of the visible GPUs to use. By default the ranks of a node take them in turn. The first
  /// solver of a process fixes this for all later ones.
  std::optional<int> device{};
  Reserved reserved{};
};

/// If several columns were solved, these are the values of the worst one.
struct SolveReport {
  double true_residual = 0;
  int iterations = 0;
  Reserved reserved{};
};

/// Solves on one gauge field. It needs no Session. All calls are collective.
class Solver {
 public:
  /// Copies the links, which must be in SU(3). The layout holds for sources and solutions too. It
  /// may have any boxes, if the lattice can be cut into even extents for that many ranks.
  Solver(MPI_Comm ranks, const Layout& layout, Element element, ConstBuffer links,
         const Action& action, const SolverOptions& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  /// The 4D quark field for a 4D source. `type` is that of both: a fermion, or a propagator for
  /// twelve columns at once. They may share their memory.
  SolveReport solve(const RecordType& type, ConstBuffer source, Buffer solution);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace modqcd::api
