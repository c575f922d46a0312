#include "base/geometry.hpp"

#include <algorithm>

namespace modqcd {

Box intersection(const Box& a, const Box& b) {
  Box common;
  for (int mu = 0; mu < dimensions; ++mu) {
    const int end = std::min(a.origin[mu] + a.extents[mu], b.origin[mu] + b.extents[mu]);
    common.origin[mu] = std::max(a.origin[mu], b.origin[mu]);
    common.extents[mu] = std::max(0, end - common.origin[mu]);
  }
  return common;
}

std::string to_string(const Coordinate& x, const std::string& separator) {
  std::string text = std::to_string(x[0]);
  for (int mu = 1; mu < dimensions; ++mu) text += separator + std::to_string(x[mu]);
  return text;
}

}  // namespace modqcd
