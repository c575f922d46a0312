#include "io/hdf5_child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <optional>
#include <system_error>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "base/stopwatch.hpp"

namespace modqcd::io::hdf5 {
namespace {

// A sound file takes less than a tenth of this.
constexpr rlim_t least_seconds = 2;
constexpr std::uintmax_t bytes_per_further_second = 1 << 21;

constexpr int most_children = 3;
constexpr int patience_growth = 4;

/// Follows the child's text, and so shows that all of it has come.
struct Ending {
  std::uint64_t text_bytes = 0;
  std::uint64_t has_failed = 0;
};

/// A crash is to leave no backtrace of MPI's, no message and no core file.
void prepare_to_die_quietly(rlim_t seconds) {
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPIPE}) {
    std::signal(signal, SIG_DFL);
  }
  close(STDERR_FILENO);
  prctl(PR_SET_DUMPABLE, 0);
  const rlimit limit{seconds, seconds};
  setrlimit(RLIMIT_CPU, &limit);
}

/// A child that outlived its parent would hold the directory's lock, and keep the launcher's pipes
/// open.
void end_with(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) bytes.remove_prefix(written);
  }
}

/// Nothing if the end has not come in time.
std::optional<std::string> read_all(int descriptor, double seconds) {
  constexpr int poll_milliseconds = 100;
  const Stopwatch waited;
  std::string bytes;
  std::string block(1 << 16, '\0');
  while (true) {
    pollfd source{descriptor, POLLIN, 0};
    if (poll(&source, 1, poll_milliseconds) <= 0) {
      if (waited.seconds() > seconds) return {};
      continue;
    }
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return bytes;
    if (count > 0) bytes.append(block, 0, count);
  }
}

[[noreturn]] void answer(int descriptor, const std::function<std::string()>& work) try {
  Ending ending;
  std::string text;
  try {
    text = work();
  } catch (const std::exception& error) {
    text = error.what();
    ending.has_failed = 1;
  }
  ending.text_bytes = text.size();
  write_all(descriptor, text);
  write_all(descriptor, {reinterpret_cast<const char*>(&ending), sizeof ending});
  _exit(0);
} catch (...) {
  _exit(1);  // the child must never return into its parent's code
}

std::string unpack(std::string text) {
  Ending ending;
  const bool has_ending = text.size() >= sizeof ending;
  if (has_ending) {
    std::memcpy(&ending, &text[text.size() - sizeof ending], sizeof ending);
    text.resize(text.size() - sizeof ending);
  }
  if (!has_ending || ending.text_bytes != text.size()) {
    throw Failure("its structure is damaged, so that HDF5 crashes or never ends");
  }
  if (ending.has_failed != 0) throw Failure(text);
  return text;
}

/// Nothing if the child has not ended after `patience` seconds; it is then killed.
std::optional<std::string> work_in_child(const std::function<std::string()>& work,
                                         rlim_t processor_seconds, double patience) {
  const Access access;  // so that no other thread is inside HDF5 when the process is copied
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return work();
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    close(ends[0]);
    end_with(parent);
    prepare_to_die_quietly(processor_seconds);
    answer(ends[1], work);
  }
  close(ends[1]);
  std::optional<std::string> text = read_all(ends[0], patience);
  close(ends[0]);
  // A process that fills its node may be refused a child, and must still read its sound files.
  if (child < 0) return work();
  if (!text) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, WNOHANG);  // one that waits for a hung file system cannot die yet
    return {};
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return unpack(std::move(*text));
}

}  // namespace

bool has_checked_layout(InputFile& file) {
  constexpr std::uint64_t after_signature = 8;
  const std::string superblock_version = file.read(after_signature, 1);
  return superblock_version == "\2" || superblock_version == "\3";
}

std::string read_in_child(const std::filesystem::path& path,
                          const std::function<std::string(const Handle& file)>& read,
                          double patience) {
  const auto work = [&] { return read(open_for_reading(path)); };
  std::error_code has_gone;
  const std::uintmax_t size = file_size(path, has_gone);
  const rlim_t seconds = least_seconds + (has_gone ? 0 : size / bytes_per_further_second);

  // The child has a copy of each lock that another thread held at the fork, such as one of MPI's,
  // and sleeps for ever if it needs one. The next child is forked at another moment.
  patience += static_cast<double>(seconds);
  for (int children = 1;; ++children, patience *= patience_growth) {
    if (auto text = work_in_child(work, seconds, patience)) return std::move(*text);
    const std::string problem =
        fmt::format("reading {} has not ended after {:.0f} s", path.string(), patience);
    if (children == most_children) throw Error(problem + "; see that its file system works");
    log::warning(problem + ", so it starts again");
  }
}

}  // namespace modqcd::io::hdf5
