#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "comm/records/distribution.hpp"
#include "support/parallel_test.hpp"

namespace modqcd::comm {

using test::world;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// The message of the exception that `action` throws, or "no error".
template <class Exception = Error>
std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Exception& error) {
    return error.what();
  }
  return "no error";
}

inline int random_between(std::mt19937& random, int lowest, int highest) {
  return std::uniform_int_distribution(lowest, highest)(random);
}

inline Coordinate random_lattice(std::mt19937& random) {
  return {2 * random_between(random, 1, 3), random_between(random, 1, 5),
          random_between(random, 1, 5), random_between(random, 1, 7)};
}

/// Any grid of that many ranks: splits may be uneven, and boxes empty.
inline Coordinate random_grid(std::mt19937& random, int ranks) {
  Coordinate grid{1, 1, 1, 1};
  for (int factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) grid[random_between(random, 0, 3)] *= factor;
  }
  return grid;
}

/// The numbers of the sites that a rank holds, found by looking at every site.
inline std::vector<SiteIndex> sites_of(const Distribution& distribution, int rank) {
  std::vector<SiteIndex> sites;
  for (SiteIndex index = 0; index < volume(distribution.lattice); ++index) {
    const Coordinate x = canonical_coordinate(index, distribution.lattice);
    if (!distribution.boxes[rank].contains(x)) continue;
    const SiteSubset parity =
        (x[0] + x[1] + x[2] + x[3]) % 2 == 0 ? SiteSubset::even : SiteSubset::odd;
    if (distribution.subset == SiteSubset::all) sites.push_back(index);
    if (distribution.subset == parity) sites.push_back(index / 2);
  }
  return sites;
}

/// A rank's part of a field whose every number is distinct, and not exact in single precision.
inline std::vector<double> numbered_field(const Distribution& distribution, int rank,
                                          std::uint32_t elements, int label = 0) {
  std::vector<double> numbers;
  for (const SiteIndex site : sites_of(distribution, rank)) {
    for (std::uint32_t element = 0; element < elements; ++element) {
      numbers.push_back(static_cast<double>(site * elements + element) + 1.0 / (label + 3.1));
    }
  }
  return numbers;
}

}  // namespace modqcd::comm
