#include "input/toml_slips.hpp"

#include <algorithm>
#include <array>
#include <regex>

namespace modqcd::input {
namespace {

constexpr std::size_t longest_quote = 100;

struct Slip {
  const char* pattern;  ///< for the bytes of one line
  const char* advice;
};

/// The first that matches is given.
constexpr std::array slips{
    Slip{"^(\xFF\xFE|\xFE\xFF)", "the file is in UTF-16; save it as UTF-8"},
    Slip{R"([\x00-\x08\x0E-\x1F])", "it has control characters, but a job is plain text"},
    Slip{"\r.", "its lines end in CR alone; save it with LF or CRLF"},
    Slip{R"(^\s*<)", "this looks like XML; a Chroma deck is run with 'modqcd -i DECK.xml'"},
    Slip{"“|”|‘|’|−|–|\u00A0", "retype its typographic quotes, dashes or spaces as plain ones"},
    Slip{R"("[^"]*\\)", "write a path with '/', and other backslashes in 'single quotes'"},
    Slip{R"(=\s*-?\d+,\d+\s*(#|$))", "write a decimal point, not a comma"},
    Slip{R"([=,\[]\s*-?(\.\d|\d+\.(\D|$)|[\d.]+[dD][-+]?\d|0\d))",
         "write numbers as in 0.5, 5, 5.0 and 1e-8"},
    Slip{R"(=[\s\[]*(?!true|false)[A-Za-z/.~$])", "put text in \"quotes\""},
    Slip{R"(\[[^\]"]*\d\s+-?\d)", "put commas between the items of a list"},
    Slip{R"(\{[^}]*$)", "a table in { } must end on the line where it starts"},
    Slip{"^[^=#]*[^ -~\t]", "save the file as UTF-8, and put names with accents in \"quotes\""},
    Slip{"[^ -~\t]", "check that the file is saved as UTF-8"}};

std::string line_of(std::string_view text, std::size_t line) {
  for (; line > 1 && !text.empty(); --line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  text = text.substr(0, text.find('\n'));
  if (text.ends_with('\r')) text.remove_suffix(1);
  return std::string(text.substr(0, longest_quote));
}

/// Bytes that may be neither printable nor UTF-8 become '?'.
std::string in_ascii(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return text;
}

}  // namespace

std::string explain_slip(std::string_view text, std::size_t line) {
  const std::string written = line_of(text, line);
  if (written.empty()) return "";
  const std::string quote = "\n    " + in_ascii(written);
  for (const Slip& slip : slips) {
    if (std::regex_search(written, std::regex(slip.pattern))) return ("; " + (slip.advice + quote));
  }
  return quote;
}

}  // namespace modqcd::input
