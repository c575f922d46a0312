#include "base/log.hpp"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include "base/errors.hpp"

namespace modqcd::log {
namespace {

std::atomic<int> output_errno{0};

bool write_line(std::FILE* stream, std::string_view prefix, std::string_view text) {
  std::string line(prefix);
  line.append(text).push_back('\n');
  return std::fwrite(line.data(), 1, line.size(), stream) == line.size() &&
         std::fflush(stream) == 0;
}

}  // namespace

void info(std::string_view line) {
  if (!write_line(stdout, "", line)) output_errno = errno;
}
void check_output() {
  if (output_errno == 0) return;
  throw Error("cannot write to standard output: " + std::generic_category().message(output_errno));
}
void note(std::string_view line) {
  write_line(stderr, "modqcd: note: ", line);
}
void warning(std::string_view line) {
  write_line(stderr, "modqcd: warning: ", line);
}
void error(std::string_view line) {
  write_line(stderr, "modqcd: error: ", line);
}

}  // namespace modqcd::log
