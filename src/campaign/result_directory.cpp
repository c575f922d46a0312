#include "campaign/result_directory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <map>
#include <system_error>
#include <thread>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "base/stopwatch.hpp"

namespace modqcd {
namespace {

namespace fs = std::filesystem;

/// The ranks of a job whose launcher was killed take a moment to end.
constexpr double seconds_to_wait_for_lock = 5;

std::map<long, fs::path> files_by_number(const fs::path& folder, const std::string& extension) {
  std::map<long, fs::path> files;
  std::error_code absent;
  for (fs::directory_iterator entry(folder, absent); !absent && entry != fs::directory_iterator();
       entry.increment(absent)) {
    const std::string name = entry->path().filename();
    long number = 0;
    const auto parsed = std::from_chars(name.data(), name.data() + name.size(), number);
    if (parsed.ec == std::errc{} && parsed.ptr == extension) files[number] = entry->path();
  }
  return files;
}

struct flock whole_file() {
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  return range;
}

[[noreturn]] void refuse_to_write(const ResultDirectory& directory, const std::error_code& cause) {
  const bool is_full = cause == std::errc::no_space_on_device || cause.value() == EDQUOT;
  throw Error(fmt::format("cannot write to output.directory '{}': {}", directory.root().string(),
                          cause.message()),
              is_full ? ExitStatus::failed : ExitStatus::bad_input);
}

}  // namespace

fs::path ResultDirectory::result(const Configuration& configuration) const {
  return root_ / (configuration.name + ".h5");
}

std::vector<ResultFile> ResultDirectory::possible_results() const {
  std::vector<ResultFile> files;
  const auto consider = [&](const fs::directory_entry& entry, const std::string& chain) {
    std::error_code has_gone;
    if (entry.path().extension() == ".h5" && entry.is_regular_file(has_gone))
      files.push_back({chain + entry.path().stem().string(), entry.path()});
  };
  std::error_code error;
  const fs::directory_iterator entries(root_, error);
  if (error) throw InputError(fmt::format("cannot read '{}': {}", root_.string(), error.message()));
  for (const fs::directory_entry& entry : entries) {
    consider(entry, "");
    if (entry.path() == work()) continue;
    std::error_code is_no_readable_folder;
    for (const fs::directory_entry& inner : fs::directory_iterator(entry, is_no_readable_folder))
      consider(inner, entry.path().filename().string() + "/");
  }
  return files;
}

fs::path ResultDirectory::pieces(const Configuration& configuration) const {
  return work() / "pieces" / configuration.name;
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::vector<fs::path> numbered_files(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files;
  for (const auto& entry : files_by_number(folder, extension)) files.push_back(entry.second);
  return files;
}

fs::path next_numbered_file(const fs::path& folder, const std::string& extension) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(fmt::format("cannot make {}: {}", folder.string(), error.message()));
  const auto files = files_by_number(folder, extension);
  return folder / (std::to_string(files.empty() ? 1 : files.rbegin()->first + 1) + extension);
}

DirectoryLock::DirectoryLock(const ResultDirectory& directory) {
  std::error_code error;
  fs::create_directories(directory.lock().parent_path(), error);
  if (error) refuse_to_write(directory, error);
  if (access(directory.root().c_str(), W_OK) == 0) {
    descriptor_ = open(directory.lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) refuse_to_write(directory, {errno, std::generic_category()});
  try {
    acquire(directory);
    fs::remove_all(directory.scratch(), error);
    if (!error) fs::create_directory(directory.scratch(), error);
    if (error) refuse_to_write(directory, error);
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

DirectoryLock::~DirectoryLock() {
  close(descriptor_);
}

void DirectoryLock::acquire(const ResultDirectory& directory) const {
  const Stopwatch waited;
  struct flock range = whole_file();
  while (fcntl(descriptor_, F_OFD_SETLK, &range) != 0) {
    if (errno != EAGAIN && errno != EACCES) {
      log::warning(fmt::format(
          "the file system of '{}' has no locks; make sure that no other job writes there",
          directory.root().string()));
      return;
    }
    if (waited.seconds() > seconds_to_wait_for_lock) {
      throw InputError(fmt::format(
          "another job is running in '{}'; wait for it, or use another output.directory",
          directory.root().string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

bool DirectoryLock::is_held(const ResultDirectory& directory) {
  const int descriptor = open(directory.lock().c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  struct flock range = whole_file();
  const bool is_held = fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  close(descriptor);
  return is_held;
}

}  // namespace modqcd
