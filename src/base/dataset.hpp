#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <string>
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

}  // namespace modqcd
