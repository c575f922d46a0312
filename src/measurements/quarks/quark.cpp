#include "measurements/quarks/quark.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/spelling.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "measurements/gauge/smeared_links.hpp"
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
      table.at("m5").refuse("makes (4 - m5) b + 1 zero, and so the even-odd solver singular");
    }
    ratio *= (action.diagonal() * action.c_on(s) - 1.0) / a;
  }
  if (!std::isfinite(std::abs(ratio)) || std::abs(1.0 + ratio) < rounding) {
    table.refuse("has a mass, m5, b and c that make the even-odd solver singular");
  }
}

/// zMöbius: b_s = (1/ω_s + 1)/2 and c_s = (1/ω_s - 1)/2.
void read_omega(const Parameter& list, QuarkAction& action) {
  std::vector<std::complex<double>> omega;
  for (const Parameter& item : list.items(action.ls())) {
    omega.push_back(item.is_list() ? std::complex(item.items(2)[0].real(), item.items(2)[1].real())
                                   : item.real());
    if (omega.back() == 0.0) item.refuse("must not be zero");
    if (omega.back().imag() == 0) item.resolve_to(omega.back().real());
  }
  const auto count_near = [&](std::complex<double> z) {
    return std::ranges::count_if(omega, [&](auto w) { return std::abs(w / z - 1.0) < 1e-12; });
  };
  for (int s = 0; s < action.ls(); ++s) {
    if (count_near(omega[s]) != count_near(conj(omega[s]))) {
      list.items()[s].refuse("lacks its complex conjugate in the list, which γ5-hermiticity needs");
    }
    const std::complex<double> half_inverse = 0.5 / omega[s];
    action.b[s] = half_inverse.real() + 0.5;
    action.c[s] = half_inverse.real() - 0.5;
    action.imaginary_parts.push_back(half_inverse.imag());
  }
  if (std::ranges::count(action.imaginary_parts, 0.0) == action.ls()) action.imaginary_parts = {};
}

QuarkAction read_action(const Parameter& table) {
  const int ls = table.at("ls").integer(2, max_ls);
  if (ls % 2 != 0) table.at("ls").refuse(fmt::format("must be even, not {}", ls));
  QuarkAction action =
      QuarkAction::moebius(table.at("mass").real(), table.at("m5").real(), ls, 1, 0);

  const Parameter* b = table.find("b");
  const Parameter* c = table.find("c");
  if (const Parameter* omega = table.find("omega")) {
    if (b != nullptr || c != nullptr) omega->refuse("decides b and c, so they must be left out");
    read_omega(*omega, action);
  } else if (b != nullptr && c != nullptr) {
    action.b = read_per_slice(*b, ls);
    action.c = read_per_slice(*c, ls);
    if (action.has_constant_coefficients() && action.b[0] + action.c[0] == 0) {
      c->refuse("must not be -b: with b + c = 0 the quark does not propagate");
    }
  } else if (b != nullptr || c != nullptr) {
    (b != nullptr ? b : c)->refuse("stands alone; give both b and c, or neither for Shamir");
  }
  if (action.b == std::vector(ls, 1.0) && action.c == std::vector(ls, 0.0)) {
    static_cast<void>(table.at_or("b", 1));  // the two are defaults only together
    static_cast<void>(table.at_or("c", 0));
  }

  check_invertible(table, action);
  read_boundary(table, action);
  return action;
}

/// Changes what the table gives.
void read_solver(const Parameter& table, SolverTable& solver) {
  table.allow_only(
      {"tolerance", "max_iterations", "on_failure", "precision", "batch", "slice_tolerance"});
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
  table.allow_only({"mass", "m5", "ls", "b", "c", "omega", "boundary", "twist", "links", "solver",
                    "low_modes", "file", "group"});
  Quark quark{table.key(), read_action(table), read_common_solver(job), {}};
  read_solver(table.at_or("solver", {}), quark.solver);
  const Parameter& twist = table.at_or("twist", {0, 0, 0, 0});
  for (int mu = 0; mu < dimensions; ++mu) {
    quark.twist[mu] = twist.items(dimensions)[mu].real();
    if (quark.twist[mu] == 0) continue;
    quark.action.boundary[mu] *= std::polar(1.0, 2 * std::numbers::pi * quark.twist[mu]);
  }
  if (const Parameter* links = table.find("links")) {
    quark.links = read_link_smearing(*links, LinkUse::dirac_operator);
  }
  quark.identity = table.canonical({"solver", "low_modes"});
  return quark;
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
