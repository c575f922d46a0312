#include "solvers/madwf.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/log.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "kernels/dirac/walls.hpp"

namespace modqcd {
namespace {

/// The inner solves of the last cycle aim this far below the goal, since each leaves a residual.
constexpr double margin = 0.35;

/// Every cycle aims to leave at most this much of the residual. MADWF has stalled if so many cycles
/// together do not achieve that.
constexpr double least_gain = 0.2;
constexpr int most_idle_cycles = 3;

/// A cycle can shrink the residual to about this many times the error of the sign function.
constexpr double gain_per_error = 6;

/// The weights of slice_weights act on χ. In terms of the solution and its source,
/// ψ_s = P- χ_s + P+ χ_{s+1}, P+ χ_0 = P+ (η - m ψ_{ls-1}) and P- χ_ls = P- (η - m ψ_0).
dirac::SliceMixing lengthening(const QuarkAction& action, const StandIn& stand_in) {
  const auto on_chi = slice_weights(omegas_of(action), stand_in);
  const auto ls = static_cast<int>(stand_in.omega.size());
  std::vector<std::complex<double>> weights;
  for (int s = 0; s < action.ls(); ++s) {
    auto upper = on_chi[s + 1];
    std::rotate(upper.begin(), upper.begin() + 1, upper.end());
    upper[ls - 1] -= action.mass * upper[ls];
    auto lower = on_chi[s];
    lower[0] -= action.mass * lower[ls];
    for (int j = 0; j <= ls; ++j) weights.insert(weights.end(), {upper[j], lower[j]});
  }
  return dirac::SliceMixing(weights);
}

PerColumn square_roots(PerColumn squares) {
  for (double& square : squares) square = std::sqrt(square);
  return squares;
}

/// Gives an operator other masses for as long as it lives.
class MassChange {
 public:
  using Masses = DomainWallOperator::Masses;

  MassChange(DomainWallOperator& d, const Masses& during, const Masses& after)
      : d_(d), after_(after) {
    d.set_masses(during);
  }
  MassChange(const MassChange&) = delete;
  MassChange& operator=(const MassChange&) = delete;
  ~MassChange() { d_.set_masses(after_); }

 private:
  DomainWallOperator& d_;
  const Masses& after_;
};

}  // namespace

/// One solve. Its norms are not squared.
class Madwf::Cycles {
 public:
  Cycles(Madwf& madwf, const FermionBlock& b, const FermionBlock& x, const Goal& goal)
      : m_(madwf), d_(madwf.long_.d), b_(b), x_(x), goal_(goal) {
    targets_ = square_roots(goal.reference ? *goal.reference : squared_norms(b));
    for (double& target : targets_) target *= goal.tolerance;
    while (std::ssize(m_.etas_) < b.columns()) m_.etas_.emplace_back(b.space().lattice());
  }

  /// Says whether it has met the goal.
  bool run(std::optional<WallSources> walls) {
    std::optional<FermionBlock> r = measure_residual();
    const PerColumn first = aims_ = residuals_;
    PerColumn to_beat = first;
    int idle_cycles = 0;
    while (!is_done() && idle_cycles < most_idle_cycles) {
      set_aims();
      const FermionBlock delta = zeros(d_);
      if (walls) {
        r.reset();
        add_short_solution(walls->fields, walls->guess, goal_.starts_from_guess, delta);
        walls.reset();
      } else {
        solve_pauli_villars(*std::exchange(r, {}), delta);
        add_short_solution(std::span(m_.etas_).first(b_.columns()), zeros(m_.short_.d),
                           /*starts_from_guess=*/false, delta);
      }
      add(for_all_columns(1), d_.reduce_solution(delta), x_);
      r = measure_residual();
      idle_cycles = has_gained_on(to_beat) ? 0 : idle_cycles + 1;
      if (idle_cycles == 0) to_beat = residuals_;
    }
    // Cycles that diverged leave a worse start than none.
    for (int i = 0; i < b_.columns(); ++i) {
      if (!(residuals_[i] <= first[i])) x_.column(i).set_zero();
    }
    return is_done();
  }

  [[nodiscard]] const Iterations& spent() const { return spent_; }

 private:
  FermionBlock measure_residual() {
    FermionBlock r = d_.reduced().residual(b_, x_, &residuals_);
    residuals_ = square_roots(residuals_);
    return r;
  }

  [[nodiscard]] bool is_done(int column) const { return residuals_[column] <= targets_[column]; }

  [[nodiscard]] bool is_done() const {
    for (int i = 0; i < b_.columns(); ++i) {
      if (!is_done(i)) return false;
    }
    return true;
  }

  [[nodiscard]] bool has_gained_on(const PerColumn& before) const {
    for (int i = 0; i < b_.columns(); ++i) {
      if (!is_done(i) && !(residuals_[i] <= least_gain * before[i])) return false;
    }
    return true;
  }

  /// Divides the remaining fall of the residual among as few cycles as the stand-in allows, since
  /// each restart costs iterations. The fall is counted from the last aim, and not from the
  /// residual. The residual is mostly the error of lengthening the short solution, about √error,
  /// which the Pauli-Villars solve alone removes.
  void set_aims() {
    const double gain = std::min(gain_per_error * m_.error_, least_gain);
    for (int i = 0; i < b_.columns(); ++i) {
      const double from =
          std::min(residuals_[i], std::max(aims_[i], 2 * std::sqrt(m_.error_) * residuals_[i]));
      const double to = std::min(margin * targets_[i], least_gain * residuals_[i]);
      const double cycles = std::max(1.0, std::ceil(std::log(to / from) / std::log(gain)));
      aims_[i] = is_done(i) ? targets_[i] : from * std::pow(to / from, 1 / cycles);
    }
  }

  /// Takes each column of an inner solve from a source of this norm to its aim.
  void solve_to_aims(Inverter& inverter, const FermionBlock& b, const FermionBlock& x,
                     const PerColumn& sources, bool starts_from_guess) {
    Goal goal = goal_;
    goal.starts_from_guess = starts_from_guess;
    goal.tolerance = least_gain;
    for (int i = 0; i < b.columns(); ++i) {
      if (sources[i] > 0) goal.tolerance = std::min(goal.tolerance, aims_[i] / sources[i]);
    }
    goal.reference.emplace();
    for (int i = 0; i < b.columns(); ++i) {
      (*goal.reference)[i] = std::pow(aims_[i] / goal.tolerance, 2);
    }
    solve_stage(inverter, b, x, goal, "a part of a MADWF cycle", spent_);
  }

  /// Sets the odd sites of δ, and the η. The residual of D is γ5 r on the odd sites and zero on the
  /// others, so the reduced source of D(1) is r too.
  void solve_pauli_villars(const FermionBlock& r, const FermionBlock& delta) {
    PerColumn is_wanted{};
    for (int i = 0; i < b_.columns(); ++i) is_wanted[i] = is_done(i) ? 0 : 1;
    scale(is_wanted, r);
    const MassChange heavy(d_, m_.unit_mass_, m_.own_mass_);
    solve_to_aims(m_.long_.inverter, r, delta, residuals_, /*starts_from_guess=*/false);
    const auto no_even_part = [](const FermionBlock& out) {
      out.set_zero();
      return PerColumn{};
    };
    const FermionBlock whole = d_.expand_solution({b_.columns(), no_even_part}, delta);
    const double factor = 1 - d_.action().mass;
    for (int i = 0; i < b_.columns(); ++i) {
      copy_from_slices({i, d_.action().far_wall(), 0, factor, factor}, whole, m_.etas_[i]);
    }
  }

  /// Adds nearly D(m)⁻¹ R η to the odd sites of a fermion of the long action.
  void add_short_solution(std::span<const FermionField> etas, const FermionBlock& y,
                          bool starts_from_guess, const FermionBlock& odd) {
    DomainWallOperator& d = m_.short_.d;
    const RightHandSides sources = Walls(d, etas).right_hand_sides();
    PerColumn norms{};
    const FermionBlock b = d.reduce_source(sources, norms);
    const int before = std::reduce(spent_.begin(), spent_.end());
    solve_to_aims(m_.short_.inverter, b, y, square_roots(norms), starts_from_guess);
    m_.short_iterations_ += std::reduce(spent_.begin(), spent_.end()) - before;
    m_.lengthen_.add_product(d.expand_solution(sources, y), etas, odd);
  }

  [[nodiscard]] FermionBlock zeros(DomainWallOperator& d) const {
    return d.workspace()->zeros(d.reduced().space(), b_.columns(), SolverPrecision::full);
  }

  Madwf& m_;
  DomainWallOperator& d_;
  const FermionBlock& b_;
  const FermionBlock& x_;
  const Goal& goal_;
  PerColumn targets_{};
  PerColumn residuals_{};
  PerColumn aims_{};  ///< for the residuals of this cycle's inner solves
  Iterations spent_{};
};

Madwf::Madwf(Level long_level, Level short_level, const StandIn& stand_in)
    : long_(long_level),
      short_(short_level),
      own_mass_(long_.d.action(), {long_.d.action().mass, long_.d.action().mass}),
      unit_mass_(long_.d.action(), {1, 1}),
      lengthen_(lengthening(long_.d.action(), stand_in)),
      error_(stand_in.error) {}

void Madwf::expect(std::span<const FermionField> sources, const FermionBlock& guess) {
  expected_ = WallSources{sources, guess};
}

Iterations Madwf::solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) {
  std::optional<WallSources> walls = std::exchange(expected_, {});
  Iterations spent{};
  if (!has_stalled_) {
    Cycles cycles(*this, b, x, goal);
    if (cycles.run(std::move(walls))) return cycles.spent();
    spent = cycles.spent();
    has_stalled_ = true;
    if (b.space().ranks().is_leader()) {
      log::note(
          "MADWF stalls, and the solver goes on without the stand-in; one with a larger ls or "
          "range may not stall");
    }
  }
  solve_stage(long_.inverter, b, x, goal, "the solve without MADWF", spent);
  return spent;
}

}  // namespace modqcd
