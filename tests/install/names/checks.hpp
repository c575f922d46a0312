#pragma once

// The files here use every name that a task could reach in version 0.1.0, and only need to compile.
// Users' code relies on those names. If a line fails, restore the name: do not edit the line.

#include <concepts>
#include <type_traits>

/// Stand-ins for an argument of a type, and for one that may be changed.
template <class T>
T&& an();
template <class T>
T& a_variable();

template <class Found, class Wanted>
constexpr bool serves_as =
    std::is_void_v<Wanted> || std::is_same_v<Found, Wanted> || std::is_convertible_v<Found, Wanted>;

/// The expression, in parentheses, is valid and gives this type.
#define GIVES(expression, ...) static_assert(serves_as<decltype(expression), __VA_ARGS__>)

/// The aggregate can be made of these members, given by name or by position.
#define MEMBERS(Aggregate, ...) GIVES((Aggregate{__VA_ARGS__}), Aggregate)
