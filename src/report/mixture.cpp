#include "report/mixture.hpp"

#include <fmt/core.h>

#include "report/results.hpp"

namespace modqcd::report {

void MixtureCheck::add(const std::string& configuration, const Datasets& results) {
  const auto& pairs = values_of<std::string>(results, "job/steps/physics");
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    const std::string& physics = pairs[i + 1];
    Measurement& known =
        measurements_.try_emplace(pairs[i], Measurement{configuration, physics}).first->second;
    if (known.stranger.empty() && physics != known.physics) known.stranger = configuration;
  }
}

std::vector<std::string> MixtureCheck::warnings() const {
  std::vector<std::string> warnings;
  for (const auto& [name, measurement] : measurements_) {
    if (measurement.stranger.empty()) continue;
    warnings.push_back(fmt::format(
        "'{}' has other parameters, quarks or sources on {} than on {}; compare their /job/text "
        "before you average over them",
        name, measurement.stranger, measurement.first_configuration));
  }
  return warnings;
}

}  // namespace modqcd::report
