#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

/// Most changes of bytes only break a job's TOML or a deck's XML. These keep the syntax.
namespace modqcd::fuzz {

class TextMutator {
 public:
  TextMutator(std::string text, unsigned seed) : text_(std::move(text)), random_(seed) {}

  /// Returns false if it leaves this turn to libFuzzer.
  bool mutate() {
    constexpr std::array extremes{"0",          "-1",          "1",      "2",     "3",  "64",
                                  "4096",       "1e308",       "nan",    "[]",    "{}", "true",
                                  "2147483647", "-2147483648", "1e-308", "[1, 2]"};
    switch (random_() % 8) {
      case 0:
        return false;
      case 1:
        return replace(some_line(), "");
      case 2:
        return replace({some_line().start, 0}, text_of(some_line()));
      case 3:
      case 4:
        return replace(some_word(), text_of(some_word()));
      default:
        return replace(some_number(), extremes.at(random_() % extremes.size()));
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  struct Piece {
    std::size_t start;
    std::size_t size;
  };

  std::size_t some_place() { return random_() % (text_.size() + 1); }

  Piece some_line() {
    const std::size_t start = text_.rfind('\n', some_place()) + 1;
    return {start, text_.find('\n', start) + 1 - start};
  }

  Piece some_number() {
    constexpr const char* signs = "0123456789.e-";
    const std::size_t digit = text_.find_first_of("0123456789", some_place());
    const std::size_t start = text_.find_last_not_of(signs, digit) + 1;
    return {start, text_.find_first_not_of(signs, digit) - start};
  }

  /// The text of an element, or text in quotes.
  Piece some_word() {
    const std::size_t end = std::min(text_.find("</", some_place()), text_.find('"', some_place()));
    const std::size_t start = text_.find_last_of(">\"", end - 1) + 1;
    return {start, end - start};
  }

  [[nodiscard]] std::string text_of(Piece piece) const {
    return text_.substr(piece.start, piece.size);
  }

  bool replace(Piece piece, const std::string& other) {
    if (text_of(piece) == other) return false;
    text_.replace(piece.start, piece.size, other);
    return true;
  }

  std::string text_;
  std::minstd_rand random_;
};

}  // namespace modqcd::fuzz

// NOLINTBEGIN(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  modqcd::fuzz::TextMutator mutator({reinterpret_cast<const char*>(data), size}, seed);
  if (!mutator.mutate()) return LLVMFuzzerMutate(data, size, room);
  return mutator.text().copy(reinterpret_cast<char*>(data), room);
}
// NOLINTEND(readability-identifier-naming,misc-definitions-in-headers)
