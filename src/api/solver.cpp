#include "modqcd/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "api/boundary.hpp"
#include "api/host_layout.hpp"
#include "base/errors.hpp"
#include "comm/launch/host_code.hpp"
#include "comm/launch/own_program.hpp"
#include "comm/streams/streams.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/columns.hpp"
#include "fields/field_records.hpp"
#include "io/fields/field_checks.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd::api {
namespace {

/// Kokkos cannot be started twice, so it runs from the first solver until MPI has ended and the
/// last solver has gone. At exit it would be too late: static views are destroyed first.
std::shared_ptr<const Runtime> start_runtime(const comm::Communicator& ranks,
                                             const SolverOptions& options) {
  if (options.device.value_or(0) < 0) throw InputError("a GPU's number must not be negative");
  const int place_on_node = comm::ranks_on_this_node(ranks).rank();
  static std::shared_ptr<const Runtime> runtime;
  ranks.agree([&] {
    if (runtime) return;
    runtime = std::make_shared<const Runtime>(
        RuntimeSettings{.device_slot = options.device.value_or(place_on_node)});
    comm::at_mpi_finalize([] { runtime.reset(); });
  });
  return runtime;
}

QuarkAction domain_wall_action(const Action& action) {
  if (action.csw != 0 || action.anisotropy.xi_0 != 0) {
    throw InputError("csw and the anisotropy are for an action of the clover kind");
  }
  if (action.ls < 2 || action.ls > max_ls) {
    throw InputError(fmt::format("the solver needs an even ls from 2 to {}", max_ls));
  }
  const auto per_slice = [&](const std::vector<double>& values) {
    if (values.size() == 1) return std::vector(action.ls, values.front());
    if (std::ssize(values) == action.ls) return values;
    throw InputError("b and c must each have one value, or one for each slice");
  };
  return {action.mass, action.m5, per_slice(action.b), per_slice(action.c)};
}

QuarkAction clover_action(const Action& action) {
  if (action.m5 != 0 || action.ls != 0) {
    throw InputError("a clover action has no fifth dimension, so its m5 and ls must be 0");
  }
  const auto [xi_0, nu, csw_time] = action.anisotropy;
  if (xi_0 == 0 && nu == 0 && csw_time == 0) return QuarkAction::clover(action.mass, action.csw);
  if (xi_0 <= 0 || nu <= 0) throw InputError("an anisotropy needs a positive xi_0 and nu");
  return QuarkAction::clover(action.mass, action.csw, csw_time, {xi_0, nu});
}

QuarkAction internal_action(const Action& action) {
  check_unused(action.reserved, "the action");
  const auto [xi_0, nu, csw_time] = action.anisotropy;
  double sum = action.mass + action.m5 + action.csw + xi_0 + nu + csw_time;
  for (const auto& values : {action.b, action.c}) sum += std::reduce(values.begin(), values.end());
  for (const std::complex<double>& phase : action.boundary) sum += std::abs(phase);
  if (!std::isfinite(sum)) throw InputError("the action's numbers must be finite");
  if (action.kind != ActionKind::domain_wall && action.kind != ActionKind::clover) {
    throw InputError("the action's kind is unknown: it was not set, or needs a later libmodqcd");
  }
  QuarkAction own =
      action.kind == ActionKind::clover ? clover_action(action) : domain_wall_action(action);
  own.boundary = action.boundary;
  return own;
}

/// The host's own process grid, if the solver can use it.
Decomposition choose_decomposition(const comm::Distribution& hosts) {
  if (hosts.subset != comm::SiteSubset::all) throw InputError("the solver needs all sites");
  for (const Coordinate& grid : even_grids(hosts.lattice, hosts.ranks())) {
    const Decomposition candidate{hosts.lattice, grid};
    if (candidate.box(0).extents == hosts.boxes.front().extents) return candidate;
  }
  return even_decomposition(hosts.lattice, hosts.ranks());
}

}  // namespace

struct Solver::State {
  State(const comm::Communicator& ranks, const Layout& layout, const SolverOptions& options)
      : host(ranks, layout),
        lattice{ranks, choose_decomposition(host.distribution())},
        streams(comm::Groups(ranks, std::nullopt)),
        runtime(start_runtime(ranks, options)) {}

  /// A field that the group sends to itself changes its boxes and its precision on the way.
  comm::Offer offer(const comm::RecordType& type, const comm::Distribution& from,
                    comm::SharedRecords records) {
    streams.send({0}, {"a field of the solver", type}, from, std::move(records));
    return streams.require_offer({});
  }

  /// Moves one of the host's fields to the solver's layout, in double precision.
  SiteRecords take_in(const comm::RecordType& type, std::span<const std::byte> hosts) {
    comm::SharedRecords records{hosts, nullptr};
    lattice.communicator.agree([&] {
      host.check(hosts, type.bytes());
      if (host.is_canonical()) return;
      const auto copy = std::make_shared<HostBuffer>(host.read(hosts, type.bytes()));
      records = {copy->bytes(), copy};
    });
    SiteRecords own = streams.receive(offer(type, host.distribution(), std::move(records)),
                                      type.with(comm::Element::float64), lattice.decomposition);
    streams.flush();
    return own;
  }

  void hand_back(const Field& field, const comm::RecordType& type, std::span<std::byte> hosts) {
    HostBuffer canonical(host.is_canonical() ? 0 : hosts.size());
    streams.receive_into(offer(type.with(comm::Element::float64), lattice.decomposition,
                               comm::share(to_records(field))),
                         type, host.distribution(),
                         host.is_canonical() ? hosts : canonical.bytes());
    streams.flush();
    if (!host.is_canonical()) host.write(canonical.bytes(), hosts, type.bytes());
  }

  void check_links(const SiteRecords& links) const {
    const std::size_t elements = comm::RecordType::gauge().elements;
    std::span<const double> rest = links.as<double>();
    for (const comm::Run& run : comm::Distribution(lattice.decomposition).runs(links.box())) {
      const auto fault = io::find_fault({.lattice = lattice.extents()},
                                        rest.first(run.count * elements), run.first);
      if (fault) throw InputError(*fault);
      rest = rest.subspan(run.count * elements);
    }
  }

  modqcd::SolveReport solve(const comm::RecordType& type, std::span<const std::byte> source,
                            std::span<std::byte> solution) {
    SolveRequest request;
    if (type.kind == comm::FieldKind::fermion) {
      const SiteRecords records = take_in(type, source);
      request.columns = 1;
      request.make_source = [&](int, const FermionField& eta) { copy_from_records(eta, records); };
      request.take_quark = [&](int, const FermionField& q) { hand_back(q, type, solution); };
      return solver->solve(request);
    }
    const PropagatorField sources(lattice);
    const PropagatorField quarks(lattice);
    copy_from_records(sources, take_in(type, source));
    request.make_source = [&](int i, const FermionField& eta) { load_column(sources, i, eta); };
    request.take_quark = [&](int i, const FermionField& q) { store_column(quarks, i, q); };
    modqcd::SolveReport report = solver->solve(request);
    hand_back(quarks, type, solution);
    return report;
  }

  HostLayout host;
  Lattice lattice;
  comm::Streams streams;
  std::shared_ptr<const Runtime> runtime;
  std::optional<PropagatorSolver> solver;
};

Solver::Solver(MPI_Comm ranks, const Layout& layout, Element element, ConstBuffer links,
               const Action& action, const SolverOptions& options) {
  guarded([&] {
    check_unused(options.reserved, "the solver's options");
    const QuarkAction own_action = internal_action(action);
    const comm::RecordType type = internal(RecordType::gauge(element));
    state_ = std::make_unique<State>(comm::borrow(ranks), layout, options);

    const GaugeField field(state_->lattice);
    {
      const SiteRecords records = state_->take_in(type, bytes_of(links));
      state_->lattice.communicator.agree([&] { state_->check_links(records); });
      copy_from_records(field, records);
    }
    field.exchange_halo();
    state_->solver.emplace(field, own_action,
                           SolverSettings{options.tolerance, options.max_iterations});
  });
}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

SolveReport Solver::solve(const RecordType& type, ConstBuffer source, Buffer solution) {
  return guarded([&] {
    const comm::RecordType own = internal(type);
    if (type.kind != Kind::fermion && type.kind != Kind::propagator) {
      throw InputError("the solver takes a fermion or a propagator, not a " + describe(own));
    }
    state_->lattice.communicator.agree(
        [&] { state_->host.check(bytes_of(solution), own.bytes()); });

    SolveReport worst;
    for (const SolveRecord& column :
         state_->solve(own, bytes_of(source), bytes_of(solution)).columns) {
      worst.true_residual = std::max(worst.true_residual, column.true_residual);
      worst.iterations = std::max(worst.iterations, column.iterations);
    }
    return worst;
  });
}

}  // namespace modqcd::api
