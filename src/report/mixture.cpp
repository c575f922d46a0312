#include "report/mixture.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/results.hpp"

namespace modqcd::report {

void MixtureCheck::add(const std::string& configuration, const Datasets& results) {
  const auto& tasks = values_of<std::string>(results, "job/steps/task");
  const auto& fingerprints = values_of<std::string>(results, "job/steps/fingerprint");
  std::map<std::string, std::set<std::string>> steps;
  for (std::size_t i = 0; i < std::min(tasks.size(), fingerprints.size()); ++i) {
    // The tasks behind the measurements have names such as propagator/light/point.
    const bool is_measurement = tasks[i] != "gauge" && tasks[i].find('/') == std::string::npos;
    if (is_measurement) steps[tasks[i]].insert(fingerprints[i]);
  }
  for (const auto& [name, own] : steps) {
    Measurement& known =
        measurements_.try_emplace(name, Measurement{configuration, own}).first->second;
    const auto is_known = [&](const std::string& step) {
      return known.fingerprints.contains(step);
    };
    if (known.stranger.empty() && std::none_of(own.begin(), own.end(), is_known)) {
      known.stranger = configuration;
    }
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
