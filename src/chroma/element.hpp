#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/geometry.hpp"
#include "base/parameter.hpp"

namespace modqcd::chroma {

class Document;

/// An element of a deck, or of an object's record. It knows where it was written, so each accessor
/// throws an InputError that points the user there. Copies are cheap and share the document.
class Element {
 public:
  /// The root of a document. Messages call it `origin`.
  static Element parse(std::string_view text, std::string origin);
  /// Nothing where `parse` would refuse the text.
  static std::optional<Element> try_parse(std::string_view text);

  [[nodiscard]] std::string tag() const { return node_.name(); }
  [[nodiscard]] pugi::xml_node node() const { return node_; }

  /// The only child with this tag.
  [[nodiscard]] Element at(const char* tag) const;
  [[nodiscard]] std::optional<Element> find(const char* tag) const;
  /// The children named <elem>.
  [[nodiscard]] std::vector<Element> items() const;
  /// All children. Listing them does not mark them as read.
  [[nodiscard]] std::vector<Element> children() const;
  /// Marks these children and their contents as read. Use it for those that change no result.
  void pass_over(std::initializer_list<const char*> tags) const;
  /// Marks all children as read.
  void pass_over_rest() const;

  /// Trimmed, and never empty.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] int integer(int lowest = std::numeric_limits<int>::min(),
                            int highest = std::numeric_limits<int>::max()) const;
  [[nodiscard]] double real() const;  ///< always finite
  [[nodiscard]] double positive_real() const;
  [[nodiscard]] std::vector<double> reals() const;
  /// Four integers.
  [[nodiscard]] Coordinate coordinate() const;
  /// Three integers.
  [[nodiscard]] std::array<int, 3> triple() const;
  /// One for each direction.
  [[nodiscard]] std::array<bool, dimensions> flags() const;

  /// The index of the text among `supported`, however a number is spelt. The second form only
  /// checks, for when it does not matter which of them it is.
  [[nodiscard]] std::size_t choice(const Names& supported) const;
  void require(const Names& supported) const;

  /// The elements below this one that nothing has looked at.
  [[nodiscard]] std::vector<Element> unread() const;

  /// "deck.xml, line 7: <Mass> " followed by `problem`.
  [[nodiscard]] std::string describe(std::string_view problem) const;
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  Element(std::shared_ptr<Document> document, pugi::xml_node node);
  [[nodiscard]] Element read(pugi::xml_node child) const;
  [[nodiscard]] std::vector<std::string> words() const;
  [[noreturn]] void refuse_as_not(std::string_view expected) const;

  std::shared_ptr<Document> document_;
  pugi::xml_node node_;
};

}  // namespace modqcd::chroma
