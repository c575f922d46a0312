#pragma once

#include <map>
#include <optional>
#include <string>

#include "measurements/quarks/quark.hpp"
#include "tasks/registry.hpp"

/// How the solves of a measurement change while one of the inexact levels of its `ama` is read.
namespace modqcd {

/// What a level asks beside TaskSetup::sloppy_tolerance.
struct SloppyLevel {
  const Parameter* iterations = nullptr;
  /// The tables of the quarks that are solved in place of others, by the names of those.
  std::map<std::string, const Parameter*> quarks;

  /// From the keys `iterations` and `quarks` of a level's table.
  SloppyLevel(const Parameter& table, const Parameter& job);
};

/// The table of the quark to solve where a measurement names this one.
const Parameter& quark_to_solve(const Parameter& name, const TaskSetup& setup);

/// Gives that quark the level's limits, and a name of its own if there are any.
void loosen_if_sloppy(Quark& quark, const TaskSetup& setup);

/// Whether loosen_if_sloppy has done so.
bool is_sloppy(const Quark& quark);

/// For the name of anything that is made from the level's solves. Empty for exact ones.
std::string sloppy_suffix(const TaskSetup& setup);

}  // namespace modqcd
