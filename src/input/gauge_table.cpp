#include "input/gauge_table.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <span>

#include "base/errors.hpp"
#include "input/file_patterns.hpp"
#include "io/gauge_file.hpp"

namespace modqcd::input {
namespace {

constexpr int largest_extent = 4096;

Coordinate read_lattice(const Parameter& value) {
  for (const Parameter& extent : value.items(dimensions)) {
    if (extent.integer(2, largest_extent) % 2 != 0) {
      extent.refuse("must be even, not " + extent.canonical());
    }
  }
  return value.coordinate();
}

std::vector<Configuration> find_files(const Parameter& patterns, bool skips_failures) {
  std::vector<Configuration> configurations;
  std::map<std::string, std::string> files_by_name;
  for (const Parameter& pattern :
       patterns.is_list() ? std::span(patterns.items()) : std::span(&patterns, 1)) {
    std::vector<std::string> files = matching_files(pattern.text());
    if (files.empty()) {
      const bool is_glob = pattern.text().find_first_of("*?[") != std::string::npos;
      if (is_glob || !skips_failures) {
        pattern.refuse(fmt::format("finds no file '{}' from the working directory {}",
                                   pattern.text(), std::filesystem::current_path().string()));
      }
      files = {pattern.text()};
    }
    for (const std::string& file : files) {
      const std::string name = std::filesystem::path(file).filename();
      if (const auto [other, is_new] = files_by_name.emplace(name, file); !is_new) {
        pattern.refuse(fmt::format("would give '{}' and '{}' the same result file, {}.h5",
                                   other->second, file, name));
      }
      configurations.push_back({name, file});
    }
  }
  return configurations;
}

/// Looks at every header, so that a wrong file is refused now rather than hours into the job.
Coordinate common_lattice(const std::vector<Configuration>& configurations,
                          std::optional<Coordinate> lattice, bool skips_failures) {
  std::string authority = "gauge.lattice says";
  std::optional<InputError> first_refusal;
  for (const Configuration& configuration : configurations) {
    const std::string file = configuration.gauge_file;
    try {
      const Coordinate extents = io::probe_gauge_file(file, lattice).lattice;
      if (!lattice) {
        lattice = extents;
        authority = fmt::format("'{}' has", file);
      } else if (extents != *lattice) {
        throw InputError(fmt::format("'{}' has a {} lattice, but {} {}; a job takes one lattice",
                                     file, to_string(extents), authority, to_string(*lattice)));
      }
    } catch (const InputError& refusal) {
      if (!skips_failures) throw;
      if (!first_refusal) first_refusal = refusal;
    }
  }
  if (!lattice) throw InputError(first_refusal.value());
  return *lattice;
}

}  // namespace

Ensemble read_ensemble(const Parameter& table, bool skips_failures) {
  table.allow_only({"files", "start", "lattice"});
  const Parameter* files = table.find("files");
  const Parameter* start = table.find("start");
  if ((files == nullptr) == (start == nullptr)) {
    table.refuse("needs either files = [...], or start = \"unit\" and a lattice");
  }
  if (start != nullptr) {
    static_cast<void>(start->choice({"unit"}));
    return {read_lattice(table.at("lattice")), {{"unit"}}};
  }
  std::optional<Coordinate> lattice;
  if (const Parameter* stated = table.find("lattice")) lattice = read_lattice(*stated);
  Ensemble ensemble{{}, find_files(*files, skips_failures)};
  ensemble.lattice = common_lattice(ensemble.configurations, lattice, skips_failures);
  return ensemble;
}

}  // namespace modqcd::input
