// Algebra that mixes the columns of coarse vectors. kernels/coarse/coarse_vectors.hpp defines the
// terms *totals* and *shares*.
#pragma once

#include <vector>

#include "kernels/coarse/coarse_exchange.hpp"
#include "solvers/dense.hpp"

namespace modqcd {

/// Replaces the numbers by their sums over all ranks. Collective.
void sum_over_ranks(const comm::Communicator& ranks, dense::Matrix& numbers);
void sum_over_ranks(const comm::Communicator& ranks, const CoarseVectors& numbers);

/// totals† shares, over all ranks. Collective.
dense::Matrix overlaps(const comm::Communicator& ranks, const CoarseVectors& totals,
                       const CoarseVectors& shares);

/// The product v c, where v and the result are totals. Ranks round differently, and each filter
/// would magnify that. So a site that lies on several ranks gets the numbers of its owner.
/// Collective.
CoarseVectors combinations(const CoarseLattice& lattice, const CoarseVectors& v,
                           const dense::Matrix& c);

/// Totals in which entry (site, component, column) is entry(site, component, column).
template <class Entry>
CoarseVectors coarse_vectors_of(int sites, int components, int columns, const Entry& entry) {
  std::vector<CoarseVectors::Number> numbers;
  numbers.reserve(std::size_t{1} * columns * sites * components);
  for (int column = 0; column < columns; ++column) {
    for (int site = 0; site < sites; ++site) {
      for (int i = 0; i < components; ++i) numbers.emplace_back(entry(site, i, column));
    }
  }
  CoarseVectors vectors(sites, components, columns);
  vectors.copy_from_host(numbers);
  return vectors;
}

}  // namespace modqcd
