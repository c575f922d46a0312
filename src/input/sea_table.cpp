#include "input/sea_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "measurements/quarks/quark.hpp"

namespace modqcd::input {
namespace {

constexpr int most_flavours = 32;
constexpr double heaviest_mass = 100;
constexpr double lightest_single_mass = 1e-6;
constexpr double tightest_tolerance = 1e-14;

/// Slices with the same b - c share a kernel, so their order does not matter.
bool is_gamma5_hermitian(const QuarkAction& action) {
  const auto differs = [&](int s) {
    return std::abs(action.b[s] - action.c[s] - (action.b[0] - action.c[0])) > 1e-12;
  };
  bool has_one_kernel = true;
  for (int s = 1; s < action.ls(); ++s) has_one_kernel = has_one_kernel && !differs(s);
  return has_one_kernel || action == hmc::reversed(action);
}

void check_single_flavour(const Parameter& flavours, const Quark& quark) {
  const QuarkAction& action = quark.action;
  const auto require = [&](bool holds, std::string_view what) {
    if (holds) return;
    flavours.refuse(fmt::format("is odd, and a single flavour needs {}, which [quark.{}] lacks",
                                what, quark.name));
  };
  require(action.mass >= lightest_single_mass,
          fmt::format("a positive mass of {} or more", lightest_single_mass));
  require(!action.is_complex(), "real omega");
  require(is_gamma5_hermitian(action),
          "the same b - c on all slices, or lists of b and c that read the same backwards");
  for (int s = 0; s < action.ls(); ++s) {
    require(action.b[s] + action.c[s] != 0, "a b + c other than 0 on every slice");
  }
}

std::vector<double> read_hasenbusch(const Parameter& list, double quark_mass) {
  std::vector<double> masses;
  for (const Parameter* item : items_of(list)) {
    const double below = masses.empty() ? quark_mass : masses.back();
    if (item->real() <= below || item->real() >= 1) {
      item->refuse(fmt::format(
          "must lie between {} and 1: Hasenbusch masses rise from the quark's own, and the last "
          "ratio ends at 1 by itself",
          below));
    }
    masses.push_back(item->real());
  }
  return masses;
}

std::vector<int> read_levels(const Parameter& value, const hmc::SeaQuark& quark, int last_level) {
  if (!value.is_list()) return {value.integer(0, last_level)};
  if (!quark.hasenbusch)
    value.refuse(
        "is a list with a level for each mass ratio, so the masses must be given in hasenbusch");
  std::vector<int> levels;
  for (const Parameter& item : value.items(quark.hasenbusch->size() + 1)) {
    levels.push_back(item.integer(0, last_level));
  }
  return levels;
}

hmc::SeaQuark read_sea_quark(const Parameter& entry, const Parameter& job, int last_level) {
  if (!entry.is_table()) {
    entry.refuse(R"(must be a table such as { quark = "light", flavours = 2 })");
  }
  entry.allow_only({"quark", "flavours", "hasenbusch", "level"});
  const Parameter& name = entry.at("quark");
  const Quark quark = read_quark(table_named_by(name, job, "quark"), job);
  const auto refuse = [&](std::string_view problem) {
    name.refuse(fmt::format("names '{}', {}", quark.name, problem));
  };
  if (!quark.is_solved_here) refuse("whose propagators come from elsewhere, so it has no action");
  if (quark.action.is_wilson) {
    refuse("which is a Wilson or clover quark; sea quarks must be domain-wall quarks");
  }
  if (quark.links) {
    refuse(
        "which has smeared links; the forces of sea quarks are for bare links, so give the sea a "
        "quark table without `links`");
  }
  if (std::abs(quark.action.mass) > heaviest_mass) {
    refuse(fmt::format("whose mass is beyond {}, which is too heavy for the sea", heaviest_mass));
  }

  const Parameter& flavours = entry.at("flavours");
  hmc::SeaQuark sea_quark{quark.name, quark.action, flavours.integer(1, most_flavours),
                          quark.solver.settings};
  if (sea_quark.flavours % 2 != 0) check_single_flavour(flavours, quark);
  if (const Parameter* masses = entry.find("hasenbusch")) {
    sea_quark.hasenbusch = read_hasenbusch(*masses, quark.action.mass);
  }
  if (const Parameter* level = entry.find("level")) {
    sea_quark.levels = read_levels(*level, sea_quark, last_level);
  }
  return sea_quark;
}

void read_tolerance(const Parameter* value, double& tolerance) {
  if (value == nullptr) return;
  tolerance = value->real();
  if (tolerance < tightest_tolerance || tolerance >= 1) {
    value->refuse(fmt::format("must be at least {} and less than 1", tightest_tolerance));
  }
}

}  // namespace

hmc::Sea read_sea(const Parameter& table, const Parameter& job, int last_level) {
  hmc::Sea sea;
  for (const Parameter* entry : items_of(table.at("sea"))) {
    sea.quarks.push_back(read_sea_quark(*entry, job, last_level));
  }
  read_tolerance(table.find("force_tolerance"), sea.force_tolerance);
  read_tolerance(table.find("action_tolerance"), sea.action_tolerance);
  return sea;
}

std::vector<const Parameter*> items_of(const Parameter& value) {
  if (!value.is_list()) return {&value};
  std::vector<const Parameter*> items;
  if (value.as_written() == "[]") return items;
  for (const Parameter& item : value.items()) items.push_back(&item);
  return items;
}

}  // namespace modqcd::input
