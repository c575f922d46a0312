#pragma once

#include <string>

#include "base/parameter.hpp"
#include "solvers/omega_fit.hpp"

/// A quark with `stands_in_for` copies a longer quark, except for Ls and the slices' b and c.
namespace modqcd {

/// The ω of a list such as `omega`.
Omegas read_omegas(const Parameter& list, int ls);

/// Fits the ω of a stand-in's table, unless the table gives them.
StandIn read_stand_in(const Parameter& table, int ls, const QuarkAction& target);

/// For a note: the ω, and how well they fit.
std::string describe(const StandIn& stand_in);

/// Writes the ω as the list that a job would give.
std::string format_omegas(const Omegas& omega);

}  // namespace modqcd
