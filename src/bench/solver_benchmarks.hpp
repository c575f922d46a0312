#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

#include "base/quark_action.hpp"
#include "base/solver_settings.hpp"
#include "bench/figures.hpp"

/// Both benchmarks are collective, and need a running Runtime.
namespace modqcd::bench {

enum class ActionKind { domain_wall, wilson, clover };

/// As users write them, in that order.
inline constexpr std::array<std::string_view, 3> action_names{"domain_wall", "wilson", "clover"};

inline QuarkAction benchmark_action(ActionKind kind, int ls, double mass) {
  return kind == ActionKind::domain_wall
             ? QuarkAction::moebius(mass, 1.8, ls, 1.5, 0.5)
             : QuarkAction::clover(mass, kind == ActionKind::clover ? 1 : 0);
}

struct DiracBenchmark {
  Coordinate lattice{};
  ActionKind action = ActionKind::domain_wall;
  int ls = 12;
  SolverPrecision precision = SolverPrecision::single;
  int batch = 1;
  std::optional<Coordinate> grid;
};

/// Times p → M†M p on random links, and throws an Error if the result is wrong.
Figures run(const DiracBenchmark& benchmark, const comm::Communicator& group);

struct SolveBenchmark {
  std::filesystem::path gauge;
  std::optional<Coordinate> lattice;  ///< filled with copies of the file's field
  ActionKind action = ActionKind::domain_wall;
  int ls = 12;
  double mass = 0.05;
  SolverSettings settings;
  int columns = 12;          ///< fewer give a quick estimate
  std::optional<int> basis;  ///< these two in place of the multigrid's defaults
  std::optional<int> modes;
  std::optional<Coordinate> grid;
};

/// Times a propagator from a point source, and its contraction with all gammas at 33 momenta.
Figures run(const SolveBenchmark& benchmark, const comm::Communicator& group);

}  // namespace modqcd::bench
