#include "tasks/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "tasks/chain_store.hpp"
#include "tasks/messages.hpp"

namespace modqcd {
namespace {

void check_same_job(const Job& job, const comm::Groups& groups) {
  const comm::Communicator& world = groups.world();
  const auto check = [&](const std::string& own, const char* difference) {
    const std::string first = world.broadcast_text(own);
    world.agree([&] {
      if (own == first) return;
      throw InputError(
          fmt::format("rank {}, in {}, {}", world.rank(), groups.own().name, difference));
    });
  };
  check(fmt::format("{} {}", MODQCD_VERSION, message_version),
        "runs another version of modqcd than rank 0; build all executables from one source");
  check(job.canonical,
        "was given another job than rank 0; give every group the same job file and the same --set "
        "options");
  std::string names;
  for (const Configuration& configuration : job.ensemble.configurations) {
    names += configuration.name + '\n';
  }
  check(to_string(job.ensemble.lattice) + names,
        "finds other gauge files than rank 0; check that all nodes see the same directories");
}

/// Only the solver needs even extents, so other groups may have any number of ranks.
Decomposition decompose(const Coordinate& lattice, int ranks, const Roles& roles,
                        const std::optional<Coordinate>& grid) {
  if (!grid && !roles[Role::solve] && even_grids(lattice, ranks).empty()) {
    const Decomposition uneven = any_decomposition(lattice, ranks);
    if (std::equal(uneven.grid.begin(), uneven.grid.end(), lattice.begin(), std::less_equal{})) {
      return uneven;
    }
  }
  return even_decomposition(lattice, ranks, grid);
}

}  // namespace

Layout lay_out(Job& job, const comm::Communicator& world, const LaunchOptions& options) {
  const comm::Groups groups(world, options.colour, options.group_size);
  check_same_job(job, groups);

  std::vector<int> colours;
  for (const comm::Group& group : groups.all()) colours.push_back(group.colour);
  // A launch without colours does everything, so that any job can be tried on one rank.
  const std::vector<Roles> roles =
      assign_roles(options.colour ? job.roles : RoleTable{}, colours, job.generation != nullptr);
  fit_chains_to_groups(job, roles);

  const std::string grid = options.grid ? "-geom " + to_string(*options.grid, " ") : "no -geom";
  const std::string leaders_grid = groups.communicator().broadcast_text(grid);
  Decomposition decomposition;
  world.agree([&] {
    try {
      if (grid != leaders_grid) {
        throw InputError(fmt::format("some ranks have {} and others {}; give them all the same",
                                     leaders_grid, grid));
      }
      decomposition = decompose(job.ensemble.lattice, groups.own().size(),
                                roles[groups.own_index()], options.grid);
    } catch (const InputError& error) {
      if (groups.count() == 1) throw;
      throw InputError(groups.own().name + ": " + error.what());
    }
  });

  const auto first_io =
      std::find_if(roles.begin(), roles.end(), [](const Roles& group) { return group[Role::io]; });
  return {groups,
          roles,
          {groups.communicator(), decomposition},
          static_cast<comm::GroupIndex>(first_io - roles.begin())};
}

}  // namespace modqcd
