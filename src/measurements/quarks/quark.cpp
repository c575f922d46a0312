#include "measurements/quarks/quark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/spelling.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "measurements/gauge/smeared_links.hpp"
#include "measurements/quarks/stand_in.hpp"
#include "measurements/quarks/wilson_action.hpp"
#include "solvers/propagator_solver.hpp"

namespace modqcd {
namespace {

std::vector<double> read_per_slice(const Parameter& value, int ls) {
  if (!value.is_list()) return std::vector(ls, value.real());
  std::vector<double> values;
  for (const Parameter& item : value.items(ls)) values.push_back(item.real());
  if (std::ranges::count(values, values.front()) == ls) value.resolve_to(values.front());
  return values;
}

void read_boundary(const Parameter& table, QuarkAction& action) {
  const Parameter& boundary = table.at_or("boundary", {1, 1, 1, -1});
  for (int mu = 0; mu < dimensions; ++mu) {
    const Parameter& sign = boundary.items(dimensions)[mu];
    if (std::abs(sign.real()) != 1) sign.refuse("must be 1 or -1, not " + sign.canonical());
    action.boundary[mu] = sign.real();
  }
}

/// The even-odd solver inverts the part of D that stays on a site. In each chirality that has
/// a_s = (4 - M5) b_s + 1 on its diagonal and t_s = (4 - M5) c_s - 1 beside it, and so the
/// determinant Π a_s + m Π t_s. The solver also divides by each a_s.
void check_invertible(const Parameter& table, const QuarkAction& action) {
  constexpr double rounding = 1e-12;
  std::complex<double> ratio = action.mass;
  for (int s = 0; s < action.ls(); ++s) {
    const std::complex<double> a = action.diagonal() * action.b_on(s) + 1.0;
    if (std::abs(a) < rounding) {
      table.at("m5").refuse("makes (4 - m5) b + 1 zero, which makes the even-odd solver singular");
    }
    ratio *= (action.diagonal() * action.c_on(s) - 1.0) / a;
  }
  if (!std::isfinite(std::abs(ratio)) || std::abs(1.0 + ratio) < rounding) {
    table.refuse("has a mass, m5, b and c that make the even-odd solver singular");
  }
}

int read_ls(const Parameter& table) {
  const int ls = table.at("ls").integer(2, max_ls);
  if (ls % 2 != 0) table.at("ls").refuse(fmt::format("must be even, not {}", ls));
  return ls;
}

QuarkAction read_domain_wall(const Parameter& table) {
  const int ls = read_ls(table);
  QuarkAction action =
      QuarkAction::moebius(table.at("mass").real(), table.at("m5").real(), ls, 1, 0);

  const Parameter* b = table.find("b");
  const Parameter* c = table.find("c");
  if (const Parameter* omega = table.find("omega")) {
    if (b != nullptr || c != nullptr) omega->refuse("decides b and c, so they must be left out");
    action = with_omegas(action, read_omegas(*omega, ls));
  } else if (b != nullptr && c != nullptr) {
    action.b = read_per_slice(*b, ls);
    action.c = read_per_slice(*c, ls);
    if (action.has_constant_coefficients() && action.b[0] + action.c[0] == 0) {
      c->refuse("must not be -b: with b + c = 0 the quark does not propagate");
    }
  } else if (b != nullptr || c != nullptr) {
    (b != nullptr ? b : c)
        ->refuse(
            "is given without the other coefficient; give both b and c, or neither for Shamir");
  }
  if (action.b == std::vector(ls, 1.0) && action.c == std::vector(ls, 0.0)) {
    static_cast<void>(table.at_or("b", 1));  // the two are defaults only together
    static_cast<void>(table.at_or("c", 0));
  }

  check_invertible(table, action);
  return action;
}

/// `keys` are those that the caller reads.
QuarkAction read_action(const Parameter& table, Names keys) {
  constexpr std::string_view usual = "domain_wall";
  // Asked for only where it is written, so that the keys of stored results stay as they are.
  const bool has_slices = table.find("action") == nullptr ||
                          table.at_or("action", usual).choice({usual, "wilson", "clover"}) == 0;
  const Names five_dim{"m5", "ls", "b", "c", "omega"};
  const Names four_dim{"kappa", "csw", "anisotropy"};
  for (const std::string_view key : has_slices ? four_dim : five_dim) {
    if (table.find(key) == nullptr) continue;
    table.at(key).refuse(has_slices ? R"(needs action = "clover" or "wilson")"
                                    : "is for domain-wall quarks; this one has no fifth dimension");
  }
  const Names& own = has_slices ? five_dim : four_dim;
  keys.insert(keys.begin(), {"boundary", "action"});
  keys.insert(keys.begin(), own.begin(), own.end());
  keys.insert(keys.begin(), "mass");
  table.allow_only(keys);

  QuarkAction action = has_slices ? read_domain_wall(table) : read_wilson_action(table);
  read_boundary(table, action);
  return action;
}

/// Changes what the table gives. `keys` are those that the caller reads.
void read_solver(const Parameter& table, SolverTable& solver, Names keys = {}) {
  keys.insert(keys.end(), {"tolerance", "max_iterations", "on_failure", "precision", "batch",
                           "slice_tolerance", "method", "wall_weight"});
  table.allow_only(keys);
  SolverSettings& settings = solver.settings;
  if (const Parameter* policy = table.find("on_failure")) {
    solver.skips_failures = policy->choice({"stop", "skip"}) == 1;
  }
  const Parameter& tolerance = table.at_or("tolerance", settings.tolerance);
  settings.tolerance = tolerance.positive_real();
  if (settings.tolerance >= 1) tolerance.refuse("must be less than 1");
  if (settings.slice_tolerance || table.find("slice_tolerance") != nullptr) {
    const double inherited = settings.slice_tolerance.value_or(slice_tolerance(settings));
    settings.slice_tolerance = table.at_or("slice_tolerance", inherited).positive_real();
  }
  if (const Parameter* limit = table.find("max_iterations")) {
    settings.max_iterations = limit->integer(1);
  }
  if (const Parameter* precision = table.find("precision")) {
    settings.precision = static_cast<SolverPrecision>(
        precision->choice({solver_precision_names.begin(), solver_precision_names.end()}));
  }
  if (const Parameter* method = table.find("method")) {
    settings.method = static_cast<SolverMethod>(
        method->choice({solver_method_names.begin(), solver_method_names.end()}));
  }
  if (const Parameter* weight = table.find("wall_weight")) {
    settings.wall_weight = weight->real();
    if (weight->real() < least_wall_weight || weight->real() > 1) {
      weight->refuse(fmt::format("must be from {} to 1", least_wall_weight));
    }
  }
  if (const Parameter* batch = table.find("batch")) {
    settings.batch = batch->integer(1, max_batch);
  }
}

/// A quark whose propagators are given to the job. `keys` say from where.
Quark read_given_quark(const Parameter& table, const Parameter& job, Names keys) {
  for (const std::string_view key : keys) static_cast<void>(table.find(key));  // marks it as read
  keys.emplace_back("boundary");
  table.allow_only(keys);
  Quark quark{table.key(), {}, read_common_solver(job), {}};
  quark.is_solved_here = false;
  read_boundary(table, quark.action);
  quark.identity = table.canonical();
  return quark;
}

/// All of a quark but its solver.
Quark read_own_physics(const Parameter& table) {
  const Names keys{"twist",     "links", "solver", "low_modes",
                   "multigrid", "file",  "group",  "stands_in_for"};
  Quark quark{table.key(), read_action(table, keys), {}, {}};
  const Parameter& twist = table.at_or("twist", {0, 0, 0, 0});
  for (int mu = 0; mu < dimensions; ++mu) {
    quark.twist[mu] = twist.items(dimensions)[mu].real();
    if (quark.twist[mu] == 0) continue;
    quark.action.boundary[mu] *= std::polar(1.0, 2 * std::numbers::pi * quark.twist[mu]);
  }
  if (const Parameter* links = table.find("links")) {
    quark.links = read_link_smearing(*links, LinkUse::dirac_operator);
  }
  quark.identity = table.canonical({"solver", "low_modes", "multigrid"});
  return quark;
}

/// The same of one that stands in for another.
Quark read_short_quark(const Parameter& table, const Parameter& job) {
  table.allow_only({"stands_in_for", "ls", "omega", "range", "solver", "low_modes", "multigrid"});
  const Parameter& name = table.at("stands_in_for");
  const Parameter& target = table_named_by(name, job, "quark");
  for (const char* key : {"stands_in_for", "file", "group"}) {
    if (target.find(key) != nullptr) name.refuse("must name a quark that has its own action");
  }
  Quark quark = read_own_physics(target);
  if (quark.action.is_wilson) name.refuse("names a quark that has no fifth dimension to shorten");
  quark.name = table.key();
  quark.stand_in = std::make_shared<StandIn>(read_stand_in(table, read_ls(table), quark.action));
  quark.action = with_omegas(quark.action, quark.stand_in->omega);
  check_invertible(target, quark.action);
  quark.identity += " with omega = " + format_omegas(quark.stand_in->omega);
  return quark;
}

}  // namespace

int Quark::boundary_sign(int direction) const {
  const auto untwist = std::polar(1.0, -2 * std::numbers::pi * twist[direction]);
  return (action.boundary[direction] * untwist).real() < 0 ? -1 : 1;
}

SolverTable read_common_solver(const Parameter& job) {
  SolverTable solver;
  if (const Parameter* table = job.find("solver")) read_solver(*table, solver);
  return solver;
}

Quark read_quark(const Parameter& table, const Parameter& job) {
  if (table.find("file") != nullptr) return read_given_quark(table, job, {"file", "dataset"});
  if (table.find("group") != nullptr) return read_given_quark(table, job, {"group", "metadata"});
  const bool is_stand_in = table.find("stands_in_for") != nullptr;
  Quark quark = is_stand_in ? read_short_quark(table, job) : read_own_physics(table);
  quark.solver = read_common_solver(job);
  read_solver(table.at_or("solver", {}), quark.solver, {"madwf"});
  if (const Parameter& other = iterated_quark(table, job); &other != &table) {
    quark.solver.madwf = read_short_quark(other, job).stand_in;
  }
  return quark;
}

const Parameter& iterated_quark(const Parameter& table, const Parameter& job) {
  const Parameter* solver = table.find("solver");
  const Parameter* name = solver != nullptr ? solver->find("madwf") : nullptr;
  if (name == nullptr) return table;
  const Parameter& other = table_named_by(*name, job, "quark");
  const Parameter* target = other.find("stands_in_for");
  if (target == nullptr || target->text() != table.key()) {
    name->refuse(fmt::format(R"(must name a quark that has stands_in_for = "{}")", table.key()));
  }
  for (const char* key : {"low_modes", "multigrid"}) {
    if (const Parameter* modes = table.find(key)) {
      modes->refuse(fmt::format(
          "would go unused, since MADWF deflates the stand-in; move it to quark.{}", other.key()));
    }
  }
  return other;
}

const Parameter& table_named_by(const Parameter& name, const Parameter& job,
                                std::string_view section) {
  Names known;
  if (const Parameter* tables = job.find(section)) {
    if (const Parameter* table = tables->find(name.text())) return *table;
    for (const Parameter& table : tables->entries()) known.push_back(table.key());
  }
  name.refuse(fmt::format("names '{0}', but there is no [{1}.{0}]; {2}", name.text(), section,
                          suggest(name.text(), known)));
}

}  // namespace modqcd
