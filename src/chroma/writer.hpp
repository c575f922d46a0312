#pragma once

#include <complex>
#include <memory>
#include <pugixml.hpp>
#include <span>
#include <string>
#include <string_view>

#include "chroma/element.hpp"

namespace modqcd::chroma {

/// An element under construction, whose values are laid out as Chroma's are. Copies share it.
class Writer {
 public:
  /// The root of a new document.
  explicit Writer(const std::string& tag);

  /// Adds an empty child.
  [[nodiscard]] Writer open(const std::string& tag) const;

  /// NaN or an infinity is a std::range_error, to which the step runner adds the step's name.
  void add(const std::string& tag, std::string_view text) const;
  void add(const std::string& tag, int number) const;
  void add(const std::string& tag, double number) const;
  void add(const std::string& tag, std::span<const int> numbers) const;
  void add(const std::string& tag, std::span<const double> numbers) const;
  /// With <re> and <im>, and a list with an <elem> for each.
  void add(const std::string& tag, const std::complex<double>& number) const;
  void add(const std::string& tag, std::span<const std::complex<double>> numbers) const;

  void copy(const Element& element) const;
  void copy_children(const Element& element) const;
  /// Adds a child that holds a whole document. Files have records that are not well formed: such
  /// a one becomes the child's text.
  void embed(const std::string& tag, const std::string& xml) const;

  /// Indented as if it stood so many levels below a root.
  [[nodiscard]] std::string text(int depth = 0) const;
  [[nodiscard]] std::string text_of_children(int depth) const;
  [[nodiscard]] std::string tag() const { return node_.name(); }

 private:
  std::shared_ptr<pugi::xml_document> document_;
  mutable pugi::xml_node node_;
};

}  // namespace modqcd::chroma
