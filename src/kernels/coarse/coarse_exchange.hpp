#pragma once

#include <map>
#include <vector>

#include "kernels/coarse/coarse_lattice.hpp"
#include "kernels/coarse/coarse_vectors.hpp"

namespace modqcd {

/// Turns the ranks' shares of coarse vectors into totals.
class CoarseExchange {
 public:
  /// Each rank gets the totals at these displacements from its coarse sites.
  explicit CoarseExchange(const CoarseLattice& lattice,
                          const std::vector<Coordinate>& displacements = {Coordinate{}});

  /// Where the totals have a position. The rank's own sites keep their numbers.
  [[nodiscard]] int site_at(const Coordinate& position) const { return sites_.at(position); }

  /// Every rank gets the same bits. A lone rank gets `shares` itself. Collective.
  [[nodiscard]] CoarseVectors totals(const CoarseVectors& shares) const;

 private:
  /// All ranks list the same offsets in the process grid, so that their messages pair up.
  struct Route {
    int send_to;
    SiteList sent;
    int receive_from;
    SiteList received;
  };

  comm::Communicator ranks_;
  std::map<Coordinate, int> sites_;
  std::vector<Route> routes_;
};

/// Shares of the same vectors: the totals on the sites that this rank owns, and zeros elsewhere.
CoarseVectors owned_shares(const CoarseLattice& lattice, const CoarseVectors& totals);

}  // namespace modqcd
