#include "kernels/coarse/coarse_exchange.hpp"

#include <algorithm>
#include <numeric>

#include "fields/back_end/runtime.hpp"

namespace modqcd {
namespace {

/// The numbers of the positions that are at some displacement from the coarse sites of a rank.
std::map<Coordinate, int> reach_of(const CoarseLattice& lattice, int rank,
                                   std::vector<Coordinate> displacements) {
  displacements.insert(displacements.begin(), Coordinate{});
  const Box box = lattice.box(rank);
  std::map<Coordinate, int> numbers;
  for (const Coordinate& step : displacements) {
    const Coordinate corner = lattice.displaced(box.origin, step);
    for (SiteIndex site = 0; site < box.sites(); ++site) {
      numbers.try_emplace(lattice.displaced(corner, canonical_coordinate(site, box.extents)),
                          static_cast<int>(numbers.size()));
    }
  }
  return numbers;
}

/// The numbers in `mine` of the positions that both have, in an order that both ranks find.
std::vector<int> in_common(const std::map<Coordinate, int>& mine,
                           const std::map<Coordinate, int>& theirs) {
  std::vector<int> numbers;
  for (const auto& [position, number] : mine) {
    if (theirs.contains(position)) numbers.push_back(number);
  }
  return numbers;
}

/// Whether ranks at this offset in the grid can be within two blocks of each other.
bool is_near(const CoarseLattice& lattice, const Coordinate& offset) {
  const Coordinate& grid = lattice.fine().decomposition.grid;
  for (int mu = 0; mu < dimensions; ++mu) {
    const int boxes_between = std::min(offset[mu], grid[mu] - offset[mu]) - 1;
    if (boxes_between * lattice.fine().extents()[mu] / grid[mu] >= 2 * lattice.block()[mu]) {
      return false;
    }
  }
  return true;
}

}  // namespace

CoarseExchange::CoarseExchange(const CoarseLattice& lattice,
                               const std::vector<Coordinate>& displacements)
    : ranks_(lattice.fine().communicator), sites_(reach_of(lattice, ranks_.rank(), displacements)) {
  const Decomposition& decomposition = lattice.fine().decomposition;
  const auto own = reach_of(lattice, ranks_.rank(), {});
  for (int i = 0; i < ranks_.size(); ++i) {
    const Coordinate offset = canonical_coordinate(i, decomposition.grid);
    if (!is_near(lattice, offset)) continue;
    int ahead = ranks_.rank();
    int behind = ranks_.rank();
    for (int mu = 0; mu < dimensions; ++mu) {
      ahead = decomposition.neighbour(ahead, mu, offset[mu]);
      behind = decomposition.neighbour(behind, mu, -offset[mu]);
    }
    routes_.push_back({ahead, SiteList(in_common(own, reach_of(lattice, ahead, displacements))),
                       behind, SiteList(in_common(sites_, reach_of(lattice, behind, {})))});
  }
}

CoarseVectors CoarseExchange::totals(const CoarseVectors& shares) const {
  if (ranks_.size() == 1) return shares;
  const auto message = [&](const SiteList& sites) {
    return CoarseVectors(sites.size(), shares.components(), shares.columns());
  };

  // The first route leads to this rank itself, and stays in the memory of the back end.
  std::vector<CoarseVectors> arrivals{shares};
  std::vector<std::vector<CoarseVectors::Number>> outgoing;
  std::vector<std::vector<CoarseVectors::Number>> incoming;
  std::vector<comm::NeighbourTransfer> transfers;
  for (const Route& route : std::span(routes_).subspan(1)) {
    const CoarseVectors packed = message(route.sent);
    gather(shares, route.sent, packed);
    outgoing.push_back(packed.to_host());
    arrivals.push_back(message(route.received));
    incoming.emplace_back(arrivals.back().memory().bytes() / sizeof(CoarseVectors::Number));
    transfers.push_back({route.send_to, std::as_bytes(std::span(outgoing.back())),
                         route.receive_from, std::as_writable_bytes(std::span(incoming.back()))});
  }
  ranks_.start_exchange(transfers).wait();
  arrivals.front() = message(routes_.front().sent);
  gather(shares, routes_.front().sent, arrivals.front());
  for (std::size_t i = 0; i < incoming.size(); ++i) arrivals[i + 1].copy_from_host(incoming[i]);

  std::vector<std::size_t> by_rank(routes_.size());
  std::iota(by_rank.begin(), by_rank.end(), 0);
  std::ranges::sort(by_rank, {}, [&](std::size_t i) { return routes_[i].receive_from; });
  CoarseVectors sums(static_cast<int>(sites_.size()), shares.components(), shares.columns());
  for (const std::size_t i : by_rank) scatter_add(arrivals[i], routes_[i].received, sums);
  wait_for_kernels();  // before `arrivals` is freed
  return sums;
}

CoarseVectors owned_shares(const CoarseLattice& lattice, const CoarseVectors& totals) {
  std::vector<int> owned;
  for (int site = 0; site < lattice.sites(); ++site) {
    if (lattice.is_owned(site)) owned.push_back(site);
  }
  if (std::ssize(owned) == lattice.sites()) return totals;
  const SiteList sites(owned);
  const CoarseVectors packed(sites.size(), totals.components(), totals.columns());
  CoarseVectors shares(totals.sites(), totals.components(), totals.columns());
  gather(totals, sites, packed);
  scatter_add(packed, sites, shares);
  wait_for_kernels();  // before the list is freed
  return shares;
}

}  // namespace modqcd
