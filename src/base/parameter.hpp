#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/geometry.hpp"

namespace modqcd {

using Names = std::vector<std::string_view>;

/// A value of a job, whatever syntax it was written in: a scalar, a list or a table. It knows where
/// it was written, so each accessor throws an InputError that points the user there.
class Parameter {
 public:
  struct List {
    std::vector<Parameter> items;
  };
  struct Table {
    std::vector<Parameter> entries;  ///< in the order written
  };
  using Value = std::variant<bool, std::int64_t, double, std::string, List, Table>;

  /// Where a value stands.
  struct Place {
    std::string key;     ///< "mass"; empty for the root and in a list
    std::string path;    ///< "quark.light.mass"
    std::string origin;  ///< "job.toml, line 7"
  };

  /// `as_typed` is what text() gives for a value that only happens to look like a number or a list.
  Parameter(Place place, Value value, std::optional<std::string> as_typed = {});

  [[nodiscard]] const std::string& key() const { return place_.key; }
  [[nodiscard]] const std::string& path() const { return place_.path; }
  [[nodiscard]] bool is_text() const { return std::holds_alternative<std::string>(value_); }
  [[nodiscard]] bool is_list() const { return std::holds_alternative<List>(value_); }
  [[nodiscard]] bool is_table() const { return std::holds_alternative<Table>(value_); }

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] int integer(int lowest = std::numeric_limits<int>::min(),
                            int highest = std::numeric_limits<int>::max()) const;
  [[nodiscard]] double real() const;  ///< always finite
  [[nodiscard]] double positive_real() const;
  [[nodiscard]] const std::string& text() const;
  /// Which of `choices` the text is.
  [[nodiscard]] std::size_t choice(const Names& choices) const;
  /// Four integers.
  [[nodiscard]] Coordinate coordinate() const;

  /// The items of a list that is not empty.
  [[nodiscard]] const std::vector<Parameter>& items() const;
  [[nodiscard]] const std::vector<Parameter>& items(std::size_t count) const;

  [[nodiscard]] const std::vector<Parameter>& entries() const;
  [[nodiscard]] const Parameter& at(std::string_view key) const;
  /// Null if the key is absent.
  [[nodiscard]] const Parameter* find(std::string_view key) const;
  /// Refuses any other key, and suggests the nearest.
  void allow_only(const Names& keys) const;

  /// The entries below this one that nothing has looked at.
  [[nodiscard]] std::vector<const Parameter*> unread() const;

  /// The same for equal values, whatever their key order, layout or spelling of numbers.
  [[nodiscard]] std::string canonical(const Names& without_keys = {}) const;

  /// Adds an entry to a table, in place of any with its key.
  Parameter& set(Parameter entry);
  [[nodiscard]] Parameter* find_to_change(std::string_view key);

  /// "job.toml, line 7: quark.light.mass " followed by `problem`.
  [[nodiscard]] std::string describe(std::string_view problem) const;
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  [[noreturn]] void refuse_as_not(std::string_view expected) const;
  [[noreturn]] void refuse_as_unknown(const Names& known) const;

  Place place_;
  Value value_;
  std::optional<std::string> as_typed_;
  mutable bool read_ = false;
  mutable bool keys_checked_ = false;
};

/// The text of a path or a pattern of paths. Refuses what was meant for a shell or for Windows,
/// such as "~/results", which would otherwise make a folder named "~".
const std::string& read_path(const Parameter& value);

}  // namespace modqcd
