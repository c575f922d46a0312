#include "report/results.hpp"

#include <algorithm>

#include "input/file_patterns.hpp"
#include "io/collection.hpp"

namespace modqcd::report {

std::vector<io::ResultFile> finished_results(const std::filesystem::path& directory) {
  std::vector<io::ResultFile> files = io::ResultDirectory(directory).possible_results();
  std::erase_if(files, [](const io::ResultFile& file) {
    return !io::is_result_of_one_configuration(file.path);
  });
  std::sort(files.begin(), files.end(), [](const io::ResultFile& a, const io::ResultFile& b) {
    return input::in_natural_order(a.configuration, b.configuration);
  });
  return files;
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
