#include "solvers/propagator_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"
#include "kernels/dirac/exit_walls.hpp"
#include "solvers/conjugate_gradient.hpp"
#include "solvers/deflation.hpp"
#include "solvers/even_odd.hpp"
#include "solvers/krylov.hpp"
#include "solvers/madwf.hpp"
#include "solvers/parts.hpp"
#include "solvers/slice_refinement.hpp"

namespace modqcd {
namespace {

void check_arguments(const GaugeField& links, const QuarkAction& action,
                     const SolverSettings& settings) {
  const auto require = [](bool holds, const std::string& rule) {
    if (!holds) throw InputError("the solver needs " + rule);
  };
  require(action.is_wilson || (action.ls() >= 2 && action.ls() % 2 == 0 && action.ls() <= max_ls),
          fmt::format("an even ls from 2 to {}", max_ls));
  require(action.c.size() == action.b.size(), "as many values of c as of b");
  require(!action.is_complex() || action.imaginary_parts.size() == action.b.size(),
          "an imaginary part for each slice");
  require(action.is_wilson || !action.has_clover_term(), "a Wilson quark for a clover term");
  require(action.is_wilson || settings.method != SolverMethod::bicgstab,
          "a Wilson or clover quark for BiCGStab");
  require(settings.tolerance > 0, "a positive tolerance");
  require(slice_tolerance(settings) > 0, "a positive slice_tolerance");
  const double weight = settings.wall_weight.value_or(1);
  require(weight >= least_wall_weight && weight <= 1,
          fmt::format("a wall_weight from {} to 1", least_wall_weight));
  require(settings.max_iterations > 0, "a positive max_iterations");
  require(batch_size(settings) >= 1 && batch_size(settings) <= max_batch,
          fmt::format("a batch from 1 to {}", max_batch));
  require(links.halo_depth() > 0, "links with a halo");
}

/// The methods that take all columns at once apply the operator to a few at a time.
TypicalBlock typical_block(const SolverSettings& settings) {
  return {is_plain(settings) ? batch_size(settings) : best_batch(), inner_precision(settings)};
}

ReducedForm reduced_form(const SolverSettings& settings) {
  return settings.method == SolverMethod::bicgstab ? ReducedForm::plain : ReducedForm::times_gamma5;
}

/// A stand-in, and its operator.
struct ShortAction {
  ShortAction(const GaugeField& links, const QuarkAction& action, const StandIn& stand_in,
              const TypicalBlock& typical)
      : fit(stand_in), d(links, with_omegas(action, stand_in.omega), typical) {}

  StandIn fit;
  DomainWallOperator d;
};

/// The inverters of one request, each inside the next.
struct Inverters {
  Inverters(QuarkOperator& d, std::optional<ShortAction>& short_action,
            const SolverSettings& settings, const SolveRequest& request)
      : iterated(short_action ? short_action->d : d),
        krylov(iterated.reduced(), settings, request.compressed_modes),
        guesser(iterated.reduced(), request.modes),
        deflated(guesser, krylov),
        slow_part(request.modes.empty() ? static_cast<Inverter&>(krylov) : deflated),
        long_cg(d.reduced(), inner_precision(settings)),
        madwf(short_action ? std::make_unique<Madwf>(
                                 Madwf::Level{dynamic_cast<DomainWallOperator&>(d), long_cg},
                                 Madwf::Level{short_action->d, slow_part}, short_action->fit)
                           : nullptr),
        refined(d.reduced(), madwf ? *madwf : slow_part, slice_tolerance(settings)),
        even_odd(d, refined) {}

  QuarkOperator& iterated;  ///< the operator whose low modes make the solve slow
  KrylovInverter krylov;
  LowModeGuesser guesser;
  DeflatedInverter deflated;
  Inverter& slow_part;
  ConjugateGradient long_cg;  ///< for MADWF
  std::unique_ptr<Madwf> madwf;
  SliceRefinement refined;
  EvenOddInverter even_odd;
};

}  // namespace

// A light quark's slices are this accurate anyway, when the whole meets its tolerance. A loose
// tolerance still gives every slice half of its digits.
double slice_tolerance(const SolverSettings& settings) {
  const double usual = std::min(1000 * settings.tolerance, std::sqrt(settings.tolerance));
  const double bound = settings.slice_tolerance.value_or(usual);
  return bound >= 1 ? std::numeric_limits<double>::infinity() : bound;
}

class PropagatorSolver::Implementation {
 public:
  Implementation(const GaugeField& links, const QuarkAction& action, const SolverSettings& settings,
                 const StandIn* stand_in)
      : settings_(settings),
        operator_(
            QuarkOperator::make(links, action, typical_block(settings), reduced_form(settings))),
        quark_(links.lattice()) {
    for (int i = 0; i < batch_size(settings); ++i) sources_.emplace_back(links.lattice());
    if (stand_in == nullptr) return;
    short_action_.emplace(links, action, *stand_in, typical_block(settings));
  }

  SolveReport solve(const SolveRequest& request) {
    Inverters inverters(d_, short_action_, settings_, request);
    std::optional<WardSummer> ward;
    if (request.wants_ward_sums) ward.emplace(d_.stencil().gauge_field(), d_.action());

    SolveReport report;
    for (int first = 0; first < request.columns; first += batch_size(settings_)) {
      const Stopwatch watch;
      const int count = std::min(batch_size(settings_), request.columns - first);
      if (std::exchange(block_columns_, count) != count) forget_blocks();
      for (int i = 0; i < count; ++i) request.make_source(first + i, sources_[i]);
      const Walls walls(d_, std::span(sources_).first(count));
      const auto [psi, residuals, iterations] = inverters.even_odd.solve_for(
          walls.right_hand_sides(), start(request, first, count, inverters), goal(request));

      for (int i = 0; i < count; ++i) hand_over(walls, psi, i, first + i, request);
      if (ward) ward->add(walls, psi);
      wait_for_kernels();
      for (int i = 0; i < count; ++i) {
        report.columns.push_back({residuals[i], iterations[i], watch.seconds() / count,
                                  inverters.refined.worst_slices()[i]});
      }
    }
    if (ward) report.ward = ward->sums();
    if (inverters.madwf) report.stand_in_iterations = inverters.madwf->short_iterations();
    if (std::max(inverters.krylov.precision(), inverters.long_cg.precision()) !=
        inner_precision(settings_))
      forget_blocks();
    return report;
  }

  /// Frees the blocks of the last solve: the next may need others, and a failure may leave NaN.
  void forget_blocks() {
    d_.workspace()->trim();
    if (short_action_) short_action_->d.workspace()->trim();
  }

  // An iteration has four hops. Two of them read or write two blocks each, one three and one four.
  // The new direction takes four more passes over a block, and updating the solution takes one.
  [[nodiscard]] double bytes_per_iteration() {
    const SolverPrecision precision = inner_precision(settings_);
    const auto block_bytes = [&](SolverPrecision p) {
      return FermionBlock::bytes_needed(lattice().local_box().sites(), d_.space().ls(), p);
    };
    const double coefficients = d_.coefficient_bytes(precision) / batch_size(settings_);
    // BiCGStab applies M twice in seven passes each, and its vector algebra takes twenty.
    if (settings_.method == SolverMethod::bicgstab)
      return 34.0 * block_bytes(precision) + coefficients;
    return 16.0 * block_bytes(precision) +
           2.0 * block_bytes(SolverPrecision::full) /
               ConjugateGradient::kept_directions(precision) +
           coefficients;
  }

 private:
  [[nodiscard]] const Lattice& lattice() const { return d_.space().lattice(); }

  /// The guesses of a batch. MADWF takes them itself.
  FermionBlock start(const SolveRequest& request, int first, int count, Inverters& inverters) {
    const auto zeros = [&](QuarkOperator& d) {
      return d.workspace()->zeros(d.reduced().space(), count, SolverPrecision::full);
    };
    FermionBlock y = zeros(inverters.iterated);
    for (int i = 0; i < count && !request.guesses.empty(); ++i) {
      copy(request.guesses[first + i], y.column(i));
    }
    if (!inverters.madwf) return y;
    inverters.madwf->expect(std::span(sources_).first(count), y);
    return zeros(d_);
  }

  [[nodiscard]] double wall_weight(const SolveRequest& request) const {
    const QuarkAction& action = d_.action();
    const bool is_deflated = !request.guesses.empty() || !request.modes.empty();
    if (is_deflated || short_action_ || action.is_wilson) return 1;
    // The result of a loose solve depends on the weight, and stored results were solved without
    // one.
    constexpr double loosest_tolerance = 1e-7;
    return settings_.wall_weight.value_or(
        settings_.tolerance > loosest_tolerance ? 1 : best_wall_weight(action, action.mass));
  }

  [[nodiscard]] Goal goal(const SolveRequest& request) const {
    return {.tolerance = settings_.tolerance,
            .max_iterations = settings_.max_iterations,
            .may_end_at_limit = request.may_end_at_limit,
            .starts_from_guess = !request.guesses.empty(),
            .wall_weight = wall_weight(request),
            .before_iteration = [&](int iteration) { poll_stop(request, iteration); }};
  }

  /// Asking costs a collective, so it is done once in about ten million 5D sites. Clocks would not
  /// do, as all ranks must ask in the same iteration.
  void poll_stop(const SolveRequest& request, int iteration) const {
    const SiteIndex work = lattice().local_box().sites() * d_.space().ls() * batch_size(settings_);
    if (!request.should_stop || iteration % std::clamp<SiteIndex>(10'000'000 / work, 1, 32) != 0)
      return;
    if (lattice().communicator.any(request.should_stop()))
      throw StoppedEarly("stopped during a solve");
  }

  void hand_over(const Walls& walls, const FermionBlock& psi, int in_batch, int column,
                 const SolveRequest& request) {
    for (int s = 0; request.take_slice && s < d_.space().ls(); ++s) {
      copy_from_slices({in_batch, s, s}, psi, quark_);
      request.take_slice(column, s, quark_);
    }
    if (!request.take_quark) return;
    walls.read_quark(psi, in_batch, quark_);
    request.take_quark(column, quark_);
  }

  SolverSettings settings_;
  std::unique_ptr<QuarkOperator> operator_;
  QuarkOperator& d_ = *operator_;
  std::optional<ShortAction> short_action_;
  std::vector<FermionField> sources_;
  FermionField quark_;
  int block_columns_ = 0;  ///< of those in the workspace
};

PropagatorSolver::PropagatorSolver(const GaugeField& links, const QuarkAction& action,
                                   const SolverSettings& settings, const StandIn* stand_in) {
  check_arguments(links, action, settings);
  links.exchange_halo();
  implementation_ =
      std::make_unique<Implementation>(links, action, with_method_for(action, settings), stand_in);
}

PropagatorSolver::PropagatorSolver(PropagatorSolver&&) noexcept = default;
PropagatorSolver& PropagatorSolver::operator=(PropagatorSolver&&) noexcept = default;
PropagatorSolver::~PropagatorSolver() = default;

SolveReport PropagatorSolver::solve(const SolveRequest& request) {
  try {
    return implementation_->solve(request);
  } catch (const SolveError&) {
    implementation_->forget_blocks();
    throw;
  }
}

double PropagatorSolver::bytes_per_iteration() const {
  return implementation_->bytes_per_iteration();
}

std::size_t PropagatorSolver::bytes_needed(SiteIndex local_sites, const QuarkAction& action,
                                           const SolverSettings& settings, const StandIn* stand_in,
                                           const MemoryCase& memory_case) {
  const SolverSettings chosen = with_method_for(action, settings);
  const int ls = action.ls();
  const auto blocks = [&](int count, SolverPrecision precision) {
    return count * FermionBlock::bytes_needed(local_sites, ls, precision);
  };
  // A light quark may fall back from half to single precision, and a heavy one may be refined.
  SolverSettings fallen_back = chosen;
  if (memory_case.may_stall)
    fallen_back.precision = std::max(inner_precision(chosen), SolverPrecision::single);
  const bool may_refine = !std::isinf(slice_tolerance(settings));
  const std::size_t column_bytes =
      std::max(KrylovInverter::bytes_needed(local_sites, ls, fallen_back, memory_case.is_gpu),
               KrylovInverter::bytes_needed(local_sites, ls, chosen, memory_case.is_gpu) +
                   blocks(may_refine ? SliceRefinement::blocks_needed : 0, SolverPrecision::full));
  const std::size_t fermions = batch_size(chosen) + 3;
  // The stand-in's solver counts the 4D fermions that MADWF holds.
  const std::size_t madwf_bytes =
      stand_in == nullptr
          ? 0
          : blocks(batch_size(chosen) * Madwf::blocks_needed, SolverPrecision::full) +
                bytes_needed(local_sites, with_omegas(action, stand_in->omega), chosen, nullptr,
                             memory_case);
  return madwf_bytes + QuarkOperator::bytes_needed(local_sites, action) +
         batch_size(chosen) * column_bytes +
         fermions * local_sites *
             record_bytes(FermionField::site_components, RecordPrecision::full);
}

std::vector<FermionBlock> starting_guesses(
    const GaugeField& links, const QuarkAction& action, Blocks modes, int columns,
    const std::function<void(int column, const FermionField& source)>& make_source) {
  const auto d = QuarkOperator::make(links, action);
  const FermionField source(links.lattice());
  auto guesses = single_columns(modes.front().space(), columns, modes.front().precision());
  for (int column = 0; column < columns; ++column) {
    make_source(column, source);
    PerColumn unused{};
    const FermionBlock b = d->reduce_source(Walls(*d, {&source, 1}).right_hand_sides(), unused);
    d->reduced().apply_adjoint(b, b);
    copy(b, guesses[column]);
  }
  apply_low_inverse(modes, guesses);
  return guesses;
}

}  // namespace modqcd
