#include "io/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/errors.hpp"

namespace modqcd::io {

void refuse(const std::filesystem::path& path, const std::string& cause) {
  throw InputError(path.string() + ": " + cause);
}

bool is_there(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  // Look before opening: opening a pipe would wait for its writer.
  std::error_code error;
  const auto status = std::filesystem::status(path_, error);
  if (error) refuse(path_, "cannot open it: " + error.message());
  if (is_directory(status)) refuse(path_, "it is a directory");
  if (!is_regular_file(status)) refuse(path_, "it is not a regular file");

  stream_.open(path_, std::ios::binary | std::ios::ate);
  if (!stream_) refuse(path_, "cannot open it: " + std::generic_category().message(errno));
  size_ = static_cast<std::uint64_t>(stream_.tellg());
}

std::string InputFile::read(std::uint64_t offset, std::size_t bytes) {
  if (offset >= size_) return {};
  std::string piece(std::min<std::uint64_t>(bytes, size_ - offset), '\0');
  stream_.seekg(static_cast<std::streamoff>(offset));
  if (!stream_.read(piece.data(), std::ssize(piece))) {
    refuse(path_, "cannot read it at byte " + std::to_string(offset));
  }
  return piece;
}

}  // namespace modqcd::io
