#pragma once

#include <map>
#include <optional>
#include <string>

#include "measurements/quarks/quark.hpp"
#include "tasks/registry.hpp"

/// How the solves of a measurement change while one of the inexact levels of its `ama` is read.
namespace modqcd {

/// The settings of one level, apart from TaskSetup::sloppy_tolerance.
struct SloppyLevel {
  const Parameter* iterations = nullptr;
  /// For the name of each quark that this level replaces, the table of its replacement.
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

/// A suffix for the name of whatever is made from the level's solves. Exact solves have none.
std::string sloppy_suffix(const TaskSetup& setup);

}  // namespace modqcd
