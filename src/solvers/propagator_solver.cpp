#include "solvers/propagator_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/field_records.hpp"
#include "kernels/contractions/momentum_projection.hpp"
#include "kernels/dirac/axial_current.hpp"
#include "kernels/dirac/plain_order.hpp"
#include "solvers/deflation.hpp"
#include "solvers/domain_wall_system.hpp"

namespace modqcd {
namespace {

int bundles(const SolverSettings& settings) {
  return dirac::bundles_for(settings.batch.value_or(1));
}

int batch_size(const SolverSettings& settings) {
  return bundles(settings) * lane_layout(SolverPrecision::full).columns;
}

void check_arguments(const GaugeField& links, const QuarkAction& action,
                     const SolverSettings& settings) {
  const auto require = [](bool holds, const std::string& rule) {
    if (!holds) throw InputError("the solver needs " + rule);
  };
  require(action.ls() >= 2 && action.ls() % 2 == 0 && action.ls() <= max_ls,
          fmt::format("an even ls from 2 to {}", max_ls));
  require(action.c.size() == action.b.size(), "as many values of c as of b");
  require(settings.tolerance > 0, "a positive tolerance");
  require(settings.max_iterations > 0, "a positive max_iterations");
  require(settings.batch.value_or(1) >= 1 && settings.batch.value_or(1) <= max_batch,
          fmt::format("a batch from 1 to {}", max_batch));
  require(links.halo_depth() > 0, "links with a halo");
}

void accumulate(std::vector<double>& sums, const std::vector<double>& terms) {
  sums.resize(terms.size());
  for (std::size_t t = 0; t < terms.size(); ++t) sums[t] += terms[t];
}

}  // namespace

SolverPrecision inner_precision(const SolverSettings& settings) {
  return settings.precision.value_or(SolverPrecision::half);
}

class PropagatorSolver::Implementation {
 public:
  Implementation(const GaugeField& links, const QuarkAction& action, const SolverSettings& settings)
      : links_(links),
        action_(action),
        settings_(settings),
        equations_(links, action, inner_precision(settings), bundles(settings)),
        slice_(links.lattice(), 1),
        mirror_slice_(links.lattice(), 1),
        quark_(links.lattice()) {
    for (int i = 0; i < batch_size(settings); ++i) sources_.emplace_back(links.lattice());
  }

  SolveReport solve(const SolveRequest& request) {
    equations_.set_precision(inner_precision(settings_));
    std::optional<dirac::AxialCurrent> current;
    if (request.wants_ward_sums && action_.has_constant_coefficients()) {
      current.emplace(links_, action_.boundary[time_direction]);
    }

    SolveReport report;
    const int batch = batch_size(settings_);
    for (int first = 0; first < request.columns; first += batch) {
      const Stopwatch watch;
      const int count = std::min(batch, request.columns - first);
      for (int i = 0; i < count; ++i) request.make_source(first + i, sources_[i]);
      DomainWallSystem system(equations_, action_, std::span(sources_).first(count));
      auto records = solve_batch(system, first, count, request);
      for (int i = 0; i < count; ++i) {
        hand_over(system, i, first + i, request);
        if (request.wants_ward_sums) add_densities(system, i, report.ward);
        if (current) add_current(system, i, *current);
      }
      wait_for_kernels();
      for (SolveRecord& record : records) record.seconds = watch.seconds() / count;
      report.columns.insert(report.columns.end(), records.begin(), records.end());
    }
    if (current) report.ward.pa0 = current->slice_sums();
    return report;
  }

  [[nodiscard]] double bytes_per_iteration() const { return equations_.bytes_per_iteration(); }

 private:
  std::vector<SolveRecord> solve_batch(DomainWallSystem& system, int first, int count,
                                       const SolveRequest& request) {
    // The even-odd residual is the true one up to rounding, so leave room for that.
    constexpr double rounding = 2e-15;
    const double tolerance = settings_.tolerance;
    const CgGoal goal{count, system.prepare(), std::max(tolerance - rounding, tolerance / 2),
                      settings_.max_iterations,
                      [&](int iteration) { poll_stop(request, iteration); }};
    equations_.reset();
    if (!request.guesses.empty()) {
      dirac::copy_to_columns(equations_.exact().stencil().board(), Parity::odd,
                             Vectors(request.guesses).subspan(first, count), equations_.solution());
    }
    const auto iterations = request.modes.empty()
                                ? conjugate_gradient(equations_, goal)
                                : deflated_conjugate_gradient(equations_, goal, request.modes);
    const PerColumn residual = system.reconstruct();

    std::vector<SolveRecord> records;
    for (int i = 0; i < count; ++i) {
      const double relative = residual[i] == 0 ? 0 : std::sqrt(residual[i] / goal.reference[i]);
      if (!std::isfinite(relative)) throw SolveError("the solver met NaN in its true residual");
      if (relative > tolerance) {
        throw SolveError(fmt::format(
            "the solver stagnated after {} iterations: rounding leaves a true residual of {:.2e}",
            iterations[i], relative));
      }
      records.push_back({relative, iterations[i]});
    }
    return records;
  }

  /// Asking costs a collective, so it is done once in about ten million 5D sites. Clocks would not
  /// do, as all ranks must ask in the same iteration.
  void poll_stop(const SolveRequest& request, int iteration) const {
    const Lattice& lattice = links_.lattice();
    const SiteIndex work = lattice.local_box().sites() * action_.ls() * batch_size(settings_);
    if (!request.should_stop || iteration % std::clamp<SiteIndex>(10'000'000 / work, 1, 32) != 0)
      return;
    if (lattice.communicator.any(request.should_stop()))
      throw StoppedEarly("stopped during a solve");
  }

  /// Leaves q = P- ψ_0 + P+ ψ_{Ls-1} in quark_.
  void hand_over(const DomainWallSystem& system, int lane, int column,
                 const SolveRequest& request) {
    for (int s = 0; request.take_slice && s < action_.ls(); ++s) {
      system.read_psi({lane, s, s}, quark_);
      request.take_slice(column, s, quark_);
    }
    system.read_psi({lane, action_.far_wall(), 0}, quark_);
    if (request.take_quark) request.take_quark(column, quark_);
  }

  /// The midpoint field is p = P+ ψ_{Ls/2-1} + P- ψ_{Ls/2}.
  void add_densities(const DomainWallSystem& system, int lane, WardSums& sums) {
    accumulate(sums.pp, slice_norms(quark_));
    system.read_psi({lane, action_.ls() / 2 - 1, action_.ls() / 2}, quark_);
    accumulate(sums.pj5q, slice_norms(quark_));
  }

  void add_current(const DomainWallSystem& system, int lane, dirac::AxialCurrent& current) {
    const double weight = 1 / (action_.b[0] + action_.c[0]);
    for (int s = 0, r = action_.ls() - 1; s < r; ++s, --r) {
      system.read_chi({lane, s, s}, slice_);
      system.read_chi({lane, r, r}, mirror_slice_);
      slice_.exchange_halo();
      mirror_slice_.exchange_halo();
      current.add(-weight, slice_, mirror_slice_);
      current.add(weight, mirror_slice_, slice_);
    }
  }

  GaugeField links_;
  QuarkAction action_;
  SolverSettings settings_;
  SchurEquations equations_;
  std::vector<FermionField> sources_;
  FermionField slice_;
  FermionField mirror_slice_;
  FermionField quark_;
};

PropagatorSolver::PropagatorSolver(const GaugeField& links, const QuarkAction& action,
                                   const SolverSettings& settings) {
  check_arguments(links, action, settings);
  links.exchange_halo();
  implementation_ = std::make_unique<Implementation>(links, action, settings);
}

PropagatorSolver::PropagatorSolver(PropagatorSolver&&) noexcept = default;
PropagatorSolver& PropagatorSolver::operator=(PropagatorSolver&&) noexcept = default;
PropagatorSolver::~PropagatorSolver() = default;

SolveReport PropagatorSolver::solve(const SolveRequest& request) {
  return implementation_->solve(request);
}

double PropagatorSolver::bytes_per_iteration() const {
  return implementation_->bytes_per_iteration();
}

std::size_t PropagatorSolver::bytes_needed(SiteIndex local_sites, int ls,
                                           const SolverSettings& settings) {
  const FiveDimShape shape{static_cast<int>(local_sites / 2), ls, bundles(settings)};
  const std::size_t fermions = batch_size(settings) + 3;
  // Half precision must have room to fall back to single.
  return SchurEquations::bytes_needed(
             shape, std::max(inner_precision(settings), SolverPrecision::single)) +
         fermions * local_sites *
             record_bytes(FermionField::site_components, RecordPrecision::full);
}

}  // namespace modqcd
