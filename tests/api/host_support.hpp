#pragma once

#include <gmock/gmock.h>
#include <mpi.h>

#include <algorithm>
#include <functional>
#include <modqcd/modqcd.hpp>
#include <string>
#include <vector>

namespace modqcd::api {

using testing::AllOf;
using testing::HasSubstr;

inline int rank_in(MPI_Comm communicator = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// The global coordinates of a layout's records, in the host's order.
inline std::vector<Coordinate> sites_in_order(const Layout& layout) {
  std::vector<Coordinate> sites;
  const auto is_odd = [](const Coordinate& x) { return (x[0] + x[1] + x[2] + x[3]) % 2 != 0; };
  const std::function<void(int, Coordinate)> loop = [&](int depth, Coordinate x) {
    if (depth >= 0) {
      const int mu = layout.axes.at(depth);
      for (int i = 0; i < layout.extents[mu]; ++i, ++x[mu]) loop(depth - 1, x);
    } else if (layout.sites == Sites::all || is_odd(x) == (layout.sites == Sites::odd)) {
      sites.push_back(x);
    }
  };
  loop(3, layout.origin);
  if (layout.even_first) std::stable_partition(sites.begin(), sites.end(), std::not_fn(is_odd));
  std::vector<Coordinate> placed = sites;
  for (std::size_t i = 0; i < layout.positions.size(); ++i) placed[layout.positions[i]] = sites[i];
  return placed;
}

/// A rank's records of a field whose numbers tell their site, their place in it and `label`.
template <class Number = double>
std::vector<Number> labelled_field(const Layout& layout, int elements, int label) {
  std::vector<Number> numbers;
  for (const Coordinate& x : sites_in_order(layout)) {
    const int site = x[0] + 16 * (x[1] + 16 * (x[2] + 16 * x[3]));
    for (int i = 0; i < elements; ++i) {
      numbers.push_back(static_cast<Number>(site + (i + 1) / (label + 1.3)));
    }
  }
  return numbers;
}

}  // namespace modqcd::api
