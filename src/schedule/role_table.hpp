#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tasks/role.hpp"

namespace modqcd {

/// The colours that a job names for each role; a role that it leaves out has none.
using RoleTable = PerRole<std::optional<std::vector<int>>>;

/// The roles of the groups that were launched with these colours, which may repeat. Throws an
/// InputError if the launch does not match the table.
std::vector<Roles> assign_roles(const RoleTable& table, const std::vector<int>& colours,
                                bool runs_chains = false);

/// "io, contract".
std::string to_string(const Roles& roles);

}  // namespace modqcd
