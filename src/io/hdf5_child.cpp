#include "io/hdf5_child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <system_error>

namespace modqcd::io::hdf5 {
namespace {

// A sound file takes less than a tenth of this.
constexpr rlim_t least_seconds = 2;
constexpr std::uintmax_t bytes_per_further_second = 1 << 21;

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

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) bytes.remove_prefix(written);
  }
}

std::string read_all(int descriptor) {
  std::string bytes;
  std::string block(1 << 16, '\0');
  while (const ssize_t count = read(descriptor, block.data(), block.size())) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0) bytes.append(block, 0, count);
  }
  return bytes;
}

[[noreturn]] void answer(int descriptor, const std::function<std::string()>& work) {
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

}  // namespace

bool has_checked_layout(InputFile& file) {
  constexpr std::uint64_t after_signature = 8;
  const std::string superblock_version = file.read(after_signature, 1);
  return superblock_version == "\2" || superblock_version == "\3";
}

std::string read_in_child(const std::filesystem::path& path,
                          const std::function<std::string(const Handle& file)>& read) {
  const auto work = [&] { return read(open_for_reading(path)); };
  std::error_code has_gone;
  const std::uintmax_t size = file_size(path, has_gone);
  const rlim_t seconds = least_seconds + (has_gone ? 0 : size / bytes_per_further_second);

  const Access access;  // so that no other thread is inside HDF5 when the process is copied
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return work();
  const pid_t child = fork();
  if (child == 0) {
    close(ends[0]);
    prepare_to_die_quietly(seconds);
    answer(ends[1], work);
  }
  close(ends[1]);
  std::string text = read_all(ends[0]);
  close(ends[0]);
  // A process that fills its node may be refused a child, and must still read its sound files.
  if (child < 0) return work();
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return unpack(std::move(text));
}

}  // namespace modqcd::io::hdf5
