#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace modqcd {

/// A small result that one rank holds whole: an array whose last axis runs fastest.
struct Dataset {
  using Values = std::variant<std::vector<double>, std::vector<std::complex<double>>,
                              std::vector<std::int64_t>, std::vector<std::string>>;
  using Attribute = std::variant<double, std::int64_t, std::string>;

  std::vector<std::size_t> shape;  ///< empty for a scalar
  Values values;
  std::map<std::string, Attribute> attributes{};

  bool operator==(const Dataset&) const = default;
};

/// Datasets by path, such as "pion/correlator".
using Datasets = std::map<std::string, Dataset>;

/// The values of a dataset. The vector is empty if the dataset is missing or of another type.
template <class T>
const std::vector<T>& values_of(const Datasets& datasets, std::string_view path) {
  static const std::vector<T> none;
  const auto found = datasets.find(std::string(path));
  if (found == datasets.end()) return none;
  const auto* values = std::get_if<std::vector<T>>(&found->second.values);
  return values != nullptr ? *values : none;
}

}  // namespace modqcd
