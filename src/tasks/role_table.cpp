#include "tasks/role_table.hpp"

#include <fmt/format.h>

#include <set>

#include "base/errors.hpp"

namespace modqcd {
namespace {

using Colours = std::set<int>;

/// Solving falls to the colours that have nothing else to do, and input and output go with
/// contraction.
PerRole<Colours> fill_in(PerRole<Colours> named, const Colours& launched) {
  Colours spare = launched;
  for (const Role role : all_roles) {
    for (const int colour : named[role]) spare.erase(colour);
  }
  Colours& io = named[Role::io];
  Colours& contract = named[Role::contract];
  if (io.empty() && contract.empty()) {
    contract = {spare.empty() ? *launched.begin() : *spare.begin()};
    spare.erase(*contract.begin());
  }
  if (io.empty()) io = {*contract.begin()};
  if (contract.empty()) contract = io;
  if (named[Role::solve].empty()) {
    named[Role::solve] = spare.empty() ? launched : spare;
  } else if (!spare.empty()) {
    throw InputError(
        fmt::format("[groups] gives no role to -modcolor {}; name it there, or leave out 'solve'",
                    fmt::join(spare, ", ")));
  }
  return named;
}

}  // namespace

std::vector<Roles> assign_roles(const RoleTable& table, const std::vector<int>& colours) {
  const Colours launched(colours.begin(), colours.end());
  PerRole<Colours> named;
  for (const Role role : all_roles) {
    if (!table[role]) continue;
    for (const int colour : *table[role]) {
      if (!launched.contains(colour)) {
        throw InputError(fmt::format(
            "groups.{} names colour {}, but no rank has -modcolor {}; the colours launched are {}",
            name_of(role), colour, colour, fmt::join(launched, ", ")));
      }
      named[role].insert(colour);
    }
  }
  const PerRole<Colours> holders = fill_in(named, launched);
  std::vector<Roles> roles(colours.size());
  for (std::size_t group = 0; group < colours.size(); ++group) {
    for (const Role role : all_roles) roles[group][role] = holders[role].contains(colours[group]);
  }
  return roles;
}

std::string to_string(const Roles& roles) {
  std::vector<std::string_view> names;
  for (const Role role : all_roles) {
    if (roles[role]) names.push_back(name_of(role));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace modqcd
