#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace modqcd::report {

/// Makes any text safe as the content of an element or a quoted attribute.
std::string escaped(std::string_view text);

/// SVG markup, in which whoever drew it has escaped all text.
struct Drawing {
  std::string svg;
};

/// The first row is the heading.
using Table = std::vector<std::vector<std::string>>;

struct LegendEntry {
  std::string label;
  std::string_view colour;
};

struct Figure {
  std::string title;
  Drawing drawing;
  std::vector<LegendEntry> legend{};
  Table numbers{};  ///< what is drawn, shown on request
};

/// An HTML page that needs no other file and runs no script. Every string that it is given is text,
/// never markup.
class Page {
 public:
  explicit Page(std::string_view title);

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void highlight(std::string_view lead, std::string_view text);
  void table(const Table& rows);
  void wide_figure(const Figure& figure);
  void figures_side_by_side(const std::vector<Figure>& figures);

  /// What comes between these is hidden until the reader clicks on `summary`.
  void begin_fold(std::string_view summary);
  void end_fold();

  [[nodiscard]] std::string html() const;

 private:
  void element(std::string_view tag, std::string_view text);

  std::string html_;
};

/// "1 group", "2 groups".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace modqcd::report
