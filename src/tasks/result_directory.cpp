#include "tasks/result_directory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/errors.hpp"
#include "io/result_file.hpp"

namespace modqcd {
namespace {

std::filesystem::path work_directory(const Job& job) {
  return job.directory / ".modqcd";
}

std::filesystem::path skip_list(const Job& job) {
  return work_directory(job) / "skipped.txt";
}

Dataset text_dataset(const std::string& text) {
  return {{}, std::vector{text}};
}

}  // namespace

void prepare_result_directory(const Job& job) {
  std::error_code error;
  std::filesystem::create_directories(work_directory(job), error);
  if (!error && access(job.directory.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (!error) std::filesystem::remove(skip_list(job), error);
  if (error) {
    throw InputError(fmt::format("cannot write to output.directory '{}': {}",
                                 job.directory.string(), error.message()));
  }
}

std::filesystem::path result_path(const Job& job, int configuration) {
  return job.directory / (job.ensemble.configurations[configuration].name + ".h5");
}

void publish_results(const Job& job, int configuration, Datasets datasets) {
  datasets["job/text"] = text_dataset(job.text);
  datasets["job/overrides"] = {{job.overrides.size()}, job.overrides};
  datasets["job/program_version"] = text_dataset(MODQCD_VERSION);
  io::write_result_file(result_path(job, configuration), datasets, work_directory(job));
}

void record_skip(const Job& job, const std::string& reason) {
  std::ofstream(skip_list(job), std::ios::app) << reason << '\n';
}

}  // namespace modqcd
