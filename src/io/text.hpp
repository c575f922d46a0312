#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The text in the headers of field files.
namespace modqcd::io {

std::string_view trimmed(std::string_view text);

/// Text from a file, made short and safe enough to quote in a message.
std::string printable(std::string_view text);

/// The number that all of the text spells. `base` is for integers.
template <class Number, class... Base>
std::optional<Number> parse(std::string_view text, Base... base) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base...);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

std::optional<std::uint32_t> parse_hexadecimal(std::string_view text);

/// Four integers with blanks between them.
std::optional<std::array<int, 4>> parse_four_integers(std::string_view text);

/// The trimmed text of the first <tag>. It only scans, as real files hold XML that is not well
/// formed.
std::optional<std::string_view> xml_value(std::string_view xml, std::string_view tag);

std::string xml_element(std::string_view tag, std::string_view content);

/// For use as an element's content.
std::string xml_escaped(std::string_view text);

inline constexpr std::string_view xml_declaration = R"(<?xml version="1.0" encoding="UTF-8"?>)";

/// Now, as "Fri Dec  4 05:37:06 2026 UTC", and always as long. SOURCE_DATE_EPOCH overrides it.
std::string time_stamp();

}  // namespace modqcd::io
