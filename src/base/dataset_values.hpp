#pragma once

#include <string>
#include <vector>

#include "base/dataset.hpp"

namespace modqcd {

/// The values of a dataset; none if it is missing or of another type.
template <class T>
const std::vector<T>& values_of(const Datasets& datasets, const std::string& path) {
  static const std::vector<T> none;
  const auto found = datasets.find(path);
  if (found == datasets.end()) return none;
  const auto* values = std::get_if<std::vector<T>>(&found->second.values);
  return values != nullptr ? *values : none;
}

}  // namespace modqcd
