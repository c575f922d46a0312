#include "comm/binding/seating.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace modqcd::comm {
namespace {

using Ranks = std::vector<std::size_t>;

bool is_near(const Gpu& gpu, const Cores& cores) {
  return (gpu.near & cores).any();
}

void give_gpus(const std::vector<Claim>& claims, std::vector<Seat>& seats) {
  std::map<std::string, int> users;
  // A rank with no free GPU next to it waits, or it might take the one next to a later rank.
  const auto give = [&](std::size_t rank, bool only_if_ideal) {
    const Claim& claim = claims[rank];
    if (claim.gpus.empty() || seats[rank].gpu) return;
    const auto drawbacks = [&](const Gpu& gpu) {
      return std::pair(users[gpu.address], !is_near(gpu, claim.cores));
    };
    const auto best = std::ranges::min_element(claim.gpus, {}, drawbacks);
    if (only_if_ideal && drawbacks(*best) != std::pair(0, false)) return;
    ++users[best->address];
    seats[rank].gpu = static_cast<int>(best - claim.gpus.begin());
  };
  for (const bool solvers : {true, false}) {
    for (const bool only_if_ideal : {true, false}) {
      for (std::size_t rank = 0; rank < claims.size(); ++rank) {
        if (claims[rank].solves == solvers) give(rank, only_if_ideal);
      }
    }
  }
}

/// Sorts cores so that neighbours lie side by side. Those that the topology lacks come last.
std::vector<int> in_order(const Topology& topology, Cores cores) {
  std::vector<int> sorted;
  const auto take = [&](int core) {
    if (cores[core]) sorted.push_back(core);
    cores.reset(core);
  };
  for (const int core : topology.order) take(core);
  for (int core = 0; cores.any(); ++core) take(core);
  return sorted;
}

/// Gives each rank an even part of the first `count` cores. Returns the cores that are gone.
Cores deal(const std::vector<int>& cores, std::size_t count, const Ranks& ranks,
           std::vector<Seat>& seats) {
  Cores dealt;
  for (std::size_t place = 0; place < ranks.size(); ++place) {
    Seat& seat = seats[ranks[place]];
    seat.share = static_cast<int>(count / ranks.size());
    seat.cores.reset();
    for (std::size_t i = place * count / ranks.size(); i < (place + 1) * count / ranks.size();
         ++i) {
      seat.cores.set(cores[i]);
    }
    dealt |= seat.cores;
  }
  return dealt;
}

/// How many of some shared cores a rank with a GPU may take. The parts are equal, but beside CPU
/// ranks it has up to four. Fields are copied and sent by threads of their own, which would
/// otherwise take the core of the one that launches the kernels.
std::size_t share_of_gpu_rank(std::size_t cores, std::size_t gpu_ranks, std::size_t cpu_ranks) {
  constexpr std::size_t wanted = 4;
  const std::size_t even_share = cores / (gpu_ranks + cpu_ranks);
  if (gpu_ranks == 0 || cpu_ranks == 0 || even_share >= wanted) return even_share;
  const std::size_t left = cores - std::min(cores, wanted * gpu_ranks);
  return (cores - std::max<std::size_t>(1, left / cpu_ranks) * cpu_ranks) / gpu_ranks;
}

/// The seats of `sharers` hold their common claim, and the GPUs that `gpu_of` describes.
void share_out(const Topology& topology, const Ranks& sharers, const std::vector<Gpu>& gpu_of,
               std::vector<Seat>& seats) {
  const Cores claimed = seats[sharers.front()].cores;
  Ranks gpu_ranks;
  Ranks cpu_ranks;
  std::map<std::string, Ranks> by_near_cores;
  for (const std::size_t rank : sharers) {
    seats[rank].sharers = static_cast<int>(sharers.size());
    seats[rank].share = static_cast<int>(claimed.count() / sharers.size());
    (seats[rank].gpu ? gpu_ranks : cpu_ranks).push_back(rank);
    const Cores near = gpu_of[rank].near & claimed;
    if (near.any() && near != claimed) by_near_cores[near.to_string()].push_back(rank);
  }
  const bool has_own_cores = sharers.size() == 1 && claimed != topology.usable;
  if (has_own_cores || claimed.count() < sharers.size()) return;

  const std::size_t share = share_of_gpu_rank(claimed.count(), gpu_ranks.size(), cpu_ranks.size());
  Cores free = claimed;
  for (auto& [near, neighbours] : by_near_cores) {
    const std::vector<int> cores = in_order(topology, Cores(near) & free);
    if (cores.size() < neighbours.size()) continue;
    // The two halves of an MI250X are wired to the two halves of their domain, in this order.
    std::ranges::stable_sort(neighbours, {}, [&](std::size_t r) { return gpu_of[r].address; });
    free &= ~deal(cores, std::min(cores.size(), share * neighbours.size()), neighbours, seats);
    for (const std::size_t rank : neighbours) std::erase(gpu_ranks, rank);
  }
  const std::size_t for_other_gpus = cpu_ranks.empty() ? free.count() : share * gpu_ranks.size();
  free &= ~deal(in_order(topology, free), for_other_gpus, gpu_ranks, seats);
  deal(in_order(topology, free), free.count(), cpu_ranks, seats);
}

/// Nothing if it depends on where the launcher has bound the other ranks.
std::optional<Gpu> foreseen_gpu(const Claim& claim, int rank_on_node) {
  std::vector<Gpu> near = claim.gpus;
  std::erase_if(near, [&](const Gpu& gpu) { return !is_near(gpu, claim.cores); });
  if (near.size() == 1) return near.front();
  if (claim.gpus.size() == 1) return claim.gpus.front();
  if (near.empty() || near.size() < claim.gpus.size()) return {};
  return near[rank_on_node % near.size()];
}

/// Those with which the slot shares the longest way from the top of the machine.
std::vector<std::string> nearest_cards(const std::vector<Topology::Card>& cards,
                                       const Topology::Slot& slot) {
  std::map<std::ptrdiff_t, std::vector<std::string>> by_shared_way;
  for (const Topology::Card& card : cards) {
    const auto fork = std::ranges::mismatch(slot.path, card.slot.path).in1;
    by_shared_way[fork - slot.path.begin()].push_back(card.name);
  }
  return by_shared_way.empty() ? std::vector<std::string>{} : by_shared_way.rbegin()->second;
}

std::vector<Topology::Card> cards_of(const Topology& topology, Topology::Fabric fabric) {
  std::vector<Topology::Card> cards = topology.cards;
  std::erase_if(cards, [&](const Topology::Card& card) { return card.fabric != fabric; });
  return cards;
}

}  // namespace

std::vector<Seat> seat_ranks(const Topology& topology, const std::vector<Claim>& claims) {
  std::vector<Seat> seats(claims.size());
  give_gpus(claims, seats);

  std::vector<Gpu> gpu_of(claims.size());
  std::map<std::string, Ranks> by_claimed_cores;
  for (std::size_t rank = 0; rank < claims.size(); ++rank) {
    if (seats[rank].gpu) gpu_of[rank] = claims[rank].gpus[*seats[rank].gpu];
    seats[rank].cores = claims[rank].cores;
    by_claimed_cores[claims[rank].cores.to_string()].push_back(rank);
  }
  for (const auto& entry : by_claimed_cores) share_out(topology, entry.second, gpu_of, seats);

  for (std::size_t rank = 0; rank < claims.size(); ++rank) {
    Seat& seat = seats[rank];
    const Gpu& gpu = gpu_of[rank];
    seat.is_far_from_gpu = gpu.near.any() && !is_near(gpu, seat.cores);
    if (topology.domains_of(gpu.near).size() < topology.domains.size()) {
      seat.memory = topology.domains_of(gpu.near & seat.cores);
    }
  }
  return seats;
}

MpiStart plan_mpi_start(const Topology& topology, const Claim& claim, int rank_on_node) {
  MpiStart start{claim.cores, {}};
  if (const std::optional<Gpu> gpu = foreseen_gpu(claim, rank_on_node)) {
    if (is_near(*gpu, claim.cores)) start.cores &= gpu->near;
    const auto cards = cards_of(topology, Topology::Fabric::infiniband);
    const auto nearest = nearest_cards(cards, topology.slot_of(gpu->address));
    if (nearest.size() < cards.size()) {
      start.variables["UCX_NET_DEVICES"] = fmt::to_string(fmt::join(nearest, ","));
    }
  }
  const std::vector<int> domains = topology.domains_of(start.cores);
  if (domains.empty()) return start;
  start.cores &= topology.domains.at(domains[rank_on_node % domains.size()]);
  // Cray MPICH then takes the card of that domain. By default it deals the cards out in turn.
  if (cards_of(topology, Topology::Fabric::slingshot).size() > 1) {
    start.variables["MPICH_OFI_NIC_POLICY"] = "NUMA";
  }
  return start;
}

}  // namespace modqcd::comm
