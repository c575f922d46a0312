#include <fmt/format.h>

#include <cmath>

#include "base/errors.hpp"
#include "doctor/checks.hpp"
#include "doctor/free_field.hpp"
#include "fields/field_records.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd::doctor {
namespace {

constexpr Coordinate local_box{4, 4, 8, 8};
constexpr double tolerance = 1e-10;
/// The error is the residual times a modest condition number. The quark field is of order 1.
constexpr double largest_deviation = 1e-7;

constexpr const char* remedy =
    "Run no job here yet. On GPUs, try MODQCD_HALO_ROUTE=staged. If one group fails while similar "
    "groups pass, exclude its nodes. Otherwise build with another compiler, and without "
    "-ffast-math.";

Coordinate position_of(SiteIndex site, const Box& box) {
  Coordinate x = canonical_coordinate(site, box.extents);
  for (int mu = 0; mu < dimensions; ++mu) x[mu] += box.origin[mu];
  return x;
}

template <class Record, class Function>
void fill(const Field& field, const Function& record_at) {
  SiteRecords records(field.lattice().local_box(), sizeof(Record));
  SiteIndex site = 0;
  for (Record& record : records.as<Record>())
    record = record_at(position_of(site++, records.box()));
  copy_from_records(field, records);
}

/// That of the worst site, or NaN. Collective.
double deviation_from(const FreeField& exact, const FermionField& quark) {
  const SiteRecords records = to_records(quark);
  double worst = 0;
  SiteIndex site = 0;
  for (const FreeField::Spinor& found : records.as<FreeField::Spinor>()) {
    const FreeField::Spinor wanted = exact.quark(position_of(site++, records.box()));
    double squared = 0;
    for (std::size_t i = 0; i < found.size(); ++i) squared += std::norm(found[i] - wanted[i]);
    if (squared > worst || std::isnan(squared)) worst = squared;
  }
  return quark.lattice().communicator.max(std::sqrt(worst));
}

}  // namespace

Findings check_solve(const Coordinate& grid, const comm::Groups& groups) {
  const std::string& group = groups.own().name;
  const Lattice lattice{groups.communicator(), {tiled(local_box, grid), grid}};
  const QuarkAction action = QuarkAction::moebius(0.2, 1.8, 8, 1.5, 0.5);
  const FreeField exact(lattice.extents(), action);
  const GaugeField links(lattice);
  fill<std::array<FreeField::Link, dimensions>>(links, [&](const Coordinate& x) {
    return std::array{exact.link(x, 0), exact.link(x, 1), exact.link(x, 2), exact.link(x, 3)};
  });

  double deviation = 0;
  const SolveRequest request{
      1,
      [&](int /*column*/, const FermionField& source) {
        fill<FreeField::Spinor>(source, [&](const Coordinate& x) { return exact.source(x); });
      },
      [&](int /*column*/, const FermionField& quark) { deviation = deviation_from(exact, quark); }};
  const SolverSettings settings{.tolerance = tolerance, .max_iterations = 500, .batch = 1};
  SolveRecord record;
  try {
    record = PropagatorSolver(links, action, settings).solve(request).columns.front();
  } catch (const SolveError& error) {
    return {{Verdict::failed, fmt::format("{}: {}", group, error.what()), remedy}};
  }

  const bool is_right = deviation <= largest_deviation;
  return {{is_right ? Verdict::ok : Verdict::failed,
           fmt::format("{}: after {} iterations on {} sites, the quark differs from the exact one "
                       "by {:.1e}, where {:g} is allowed.",
                       group, record.iterations, to_string(lattice.extents()), deviation,
                       largest_deviation),
           is_right ? "" : remedy,
           {{"group", group},
            {"iterations", std::int64_t{record.iterations}},
            {"deviation", deviation}}}};
}

}  // namespace modqcd::doctor
