#pragma once

#include <array>
#include <string_view>

namespace modqcd {

/// The kinds of work that a job shares out among its groups.
enum class Role { io, contract, solve, hmc };

inline constexpr std::array all_roles{Role::io, Role::contract, Role::solve, Role::hmc};

/// The role's name, as it is written in the [groups] table.
constexpr std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, all_roles.size()> names{"io", "contract", "solve", "hmc"};
  return names[static_cast<std::size_t>(role)];
}

/// A value for each role.
template <class T>
class PerRole {
 public:
  T& operator[](Role role) { return values_[static_cast<std::size_t>(role)]; }
  const T& operator[](Role role) const { return values_[static_cast<std::size_t>(role)]; }

 private:
  std::array<T, all_roles.size()> values_{};
};

/// The roles that one group has.
using Roles = PerRole<bool>;

/// A group that solves or runs a Markov chain gets the GPUs of a node before others do.
inline bool does_heavy_work(const Roles& roles) {
  return roles[Role::solve] || roles[Role::hmc];
}

}  // namespace modqcd
