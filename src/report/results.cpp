#include "report/results.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "campaign/stored_steps.hpp"
#include "input/file_patterns.hpp"
#include "io/result_file.hpp"

namespace modqcd::report {

std::vector<io::ResultFile> finished_results(const std::filesystem::path& directory) {
  std::vector<io::ResultFile> files = io::ResultDirectory(directory).possible_results();
  std::erase_if(files, [](const io::ResultFile& file) {
    const io::Hdf5Content content = io::content_of(file.path);
    if (content == io::Hdf5Content::foreign) {
      log::info(file.path.string() + " holds no results, and is left out");
    }
    return content != io::Hdf5Content::results;
  });
  std::sort(files.begin(), files.end(), [](const io::ResultFile& a, const io::ResultFile& b) {
    return input::in_natural_order(a.configuration, b.configuration);
  });
  return files;
}

Datasets ResultReader::read(const io::ResultFile& file) {
  Datasets results = io::read_result_file(file.path);
  if (StoredSteps::are_in(results)) {
    mixture_.add(file.configuration, StoredSteps::split(results, file.path));
  }
  mixture_.add_momenta(file.configuration, results);
  tails_.add(results, file.path);
  return results;
}

std::vector<std::string> ResultReader::warnings() const {
  std::vector<std::string> warnings = mixture_.warnings();
  if (const auto warning = tails_.warning()) warnings.push_back(*warning);
  return warnings;
}

std::vector<std::string> measurements_with(const Datasets& datasets, const std::string& leaf) {
  std::vector<std::string> names;
  for (const auto& entry : datasets) {
    const std::string& path = entry.first;
    const std::string name = path.substr(0, path.find('/'));
    if (path == name + "/" + leaf && name != "gauge" && name != "job" && name != "solves") {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace modqcd::report
