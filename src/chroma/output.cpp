#include "chroma/output.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "base/errors.hpp"
#include "io/pending_file.hpp"

namespace modqcd::chroma {
namespace {

constexpr const char* declaration = "<?xml version=\"1.0\"?>\n";

std::string cannot_write(const std::filesystem::path& file) {
  return fmt::format("cannot write {}: {}", file.string(), std::generic_category().message(errno));
}

}  // namespace

void Output::open(const std::filesystem::path& file) {
  path_ = file;
  file_.open(file);
  if (!file_) throw InputError(cannot_write(file));
}

void Output::begin(const Writer& chroma) {
  append(fmt::format("{}<chroma>\n{}  <InlineObservables>\n", declaration,
                     chroma.text_of_children(1)));
}

void Output::add(const Writer& measurement, const std::optional<std::string>& own_file) {
  if (!own_file) return append("    <elem>\n" + measurement.text(3) + "    </elem>\n");

  const std::string text = declaration + measurement.text();
  io::PendingFile file(*own_file);
  file.append(std::as_bytes(std::span(text)));
  file.commit();

  const Writer pointer(measurement.tag());
  pointer.add("update_no", 0);
  pointer.add("xml_file", *own_file);
  add(pointer, std::nullopt);
}

void Output::finish() {
  append("  </InlineObservables>\n</chroma>\n");
  file_.close();
  if (!file_) throw Error(cannot_write(path_));
}

void Output::append(const std::string& text) {
  if (!(file_ << text << std::flush)) throw Error(cannot_write(path_));
}

}  // namespace modqcd::chroma
