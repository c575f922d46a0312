#include "report/results.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "input/file_patterns.hpp"
#include "io/collection.hpp"

namespace modqcd::report {
namespace {

namespace fs = std::filesystem;

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw InputError("cannot read '" + folder.string() + "': " + error.message());
  return {begin(entries), end(entries)};
}

}  // namespace

std::vector<ResultFile> finished_results(const fs::path& directory) {
  std::vector<ResultFile> files;
  const auto consider = [&](const fs::directory_entry& entry, const std::string& prefix) {
    const fs::path& path = entry.path();
    if (path.extension() == ".h5" && entry.is_regular_file() &&
        io::is_result_of_one_configuration(path)) {
      files.push_back({prefix + path.stem().string(), path});
    }
  };
  for (const fs::directory_entry& entry : entries_of(directory)) {
    const std::string name = entry.path().filename().string();
    if (!entry.is_directory()) {
      consider(entry, "");
    } else if (name != ".modqcd") {
      for (const fs::directory_entry& inner : entries_of(entry)) consider(inner, name + "/");
    }
  }
  std::sort(files.begin(), files.end(), [](const ResultFile& a, const ResultFile& b) {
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
