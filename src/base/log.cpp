#include "base/log.hpp"

#include <cstdio>
#include <string>

namespace modqcd::log {
namespace {

void write_line(std::FILE* stream, std::string_view prefix, std::string_view text) {
  std::string line(prefix);
  line.append(text).push_back('\n');
  std::fwrite(line.data(), 1, line.size(), stream);
  std::fflush(stream);
}

}  // namespace

void info(std::string_view line) {
  write_line(stdout, "", line);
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
