#include "io/formats/foreign.hpp"

#include <algorithm>
#include <array>

namespace modqcd::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  std::string_view kind;
  std::size_t offset = 0;
};

constexpr std::array signatures{
    Signature{"\x1f\x8b\x08", "compressed with gzip; unpack it first"},
    Signature{"BZh", "compressed with bzip2; unpack it first"},
    Signature{"\xfd"
              "7zXZ",
              "compressed with xz; unpack it first"},
    Signature{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
    Signature{"PK\x03\x04", "a zip archive; unpack it first"},
    Signature{"ustar", "a tar archive; unpack it first", 257},
    Signature{"version https://git-lfs", "a Git LFS pointer; fetch its file with 'git lfs pull'"}};

/// MILC's other files start with a number in the writer's byte order. These are big-endian.
constexpr std::array milc_numbers{
    Signature{"\0\0\xd1\x2a"sv, "a gauge field in MILC's format of 1996"},
    Signature{"\0\0\x31\xed"sv, "a Wilson propagator in MILC's own format"},
    Signature{"\0\0\xbc\xa3"sv, "a Wilson propagator in MILC's format of 1996"},
    Signature{"\0\0\x5a\xa9"sv, "a staggered propagator in MILC's own format"},
    Signature{"\x71\x62\x64\x34", "a field in Fermilab's format"}};

}  // namespace

std::optional<std::string_view> foreign_kind(InputFile& file) {
  for (const auto& [bytes, kind, offset] : signatures) {
    if (file.read(offset, bytes.size()) == bytes) return kind;
  }
  for (const auto& [bytes, kind, offset] : milc_numbers) {
    const std::string found = file.read(offset, bytes.size());
    if (found == bytes || std::equal(found.rbegin(), found.rend(), bytes.begin(), bytes.end())) {
      return kind;
    }
  }
  return {};
}

}  // namespace modqcd::io
