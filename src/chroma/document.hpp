#pragma once

#include <pugixml.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace modqcd::chroma {

/// The XML of a deck or a record, whose nodes can be traced to their lines.
class Document {
 public:
  /// Messages call it `origin`. Throws an InputError unless it is well formed and within the limit
  /// on nesting.
  Document(std::string_view bytes, std::string origin);

  [[nodiscard]] pugi::xml_node root() const { return tree_.document_element(); }
  /// "deck.xml, line 7".
  [[nodiscard]] std::string place(pugi::xml_node node) const;

  /// The elements that something has looked at.
  std::set<pugi::xml_node> read;

 private:
  /// Gives UTF-8, and notes where its lines start.
  std::string decode(std::string_view bytes);
  [[nodiscard]] std::string place(std::ptrdiff_t offset) const;
  [[noreturn]] void refuse(std::ptrdiff_t offset, std::string_view problem) const;

  std::string origin_;
  std::vector<std::ptrdiff_t> line_starts_;
  pugi::xml_document tree_;
};

}  // namespace modqcd::chroma
