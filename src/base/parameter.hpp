#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/geometry.hpp"

namespace modqcd {

using Names = std::vector<std::string_view>;

/// Values in canonical form, by the path of their keys: "quark.light.mass".
using ResolvedKeys = std::map<std::string, std::string>;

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

  struct Literal;

  /// Says where in the job a value is written.
  struct Place {
    std::string key;     ///< "mass"; empty for the root and in a list
    std::string path;    ///< "quark.light.mass"
    std::string origin;  ///< "job.toml, line 7"
  };

  /// With `as_typed`, text() gives that text even if the value looks like a number or a list.
  Parameter(Place place, Value value, std::optional<std::string> as_typed = {});

  [[nodiscard]] const Place& place() const { return place_; }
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
  /// The index of this text among `choices`. Refuses any other text.
  [[nodiscard]] std::size_t choice(const Names& choices) const;
  /// Four integers.
  [[nodiscard]] Coordinate coordinate() const;

  /// The items of a list. Refuses an empty list.
  [[nodiscard]] const std::vector<Parameter>& items() const;
  [[nodiscard]] const std::vector<Parameter>& items(std::size_t count) const;

  [[nodiscard]] const std::vector<Parameter>& entries() const;
  [[nodiscard]] const Parameter& at(std::string_view key) const;
  /// Null if the key is absent.
  [[nodiscard]] const Parameter* find(std::string_view key) const;
  /// Gives the entry, or `usual` if it is absent. That default must be the same at every call and
  /// in every release. A job then still resumes if the user writes the default out.
  [[nodiscard]] const Parameter& at_or(std::string_view key, const Literal& usual) const;
  /// Says that this value means the same as a plainer one, which canonical() then gives.
  void resolve_to(const Literal& plainer) const;
  /// Refuses any other key, and suggests the nearest.
  void allow_only(const Names& keys) const;

  /// The entries below this one that nothing has looked at.
  [[nodiscard]] std::vector<const Parameter*> unread() const;

  /// A text that is the same for equal values, whatever their key order, layout or spelling of
  /// numbers. Call it after the value has been read, since it allows for at_or() and resolve_to().
  [[nodiscard]] std::string canonical(const Names& without_keys = {}) const;
  /// As canonical(), but ignores at_or() and resolve_to(). Version 1 of the formats stored this.
  [[nodiscard]] std::string as_written(const Names& without_keys = {}) const;
  /// Makes canonical() give as_written(), here and below.
  void keep_as_written();
  /// This value, or for a table all values within it. The defaults from at_or() are included.
  [[nodiscard]] ResolvedKeys resolved_keys() const;

  /// A copy with another place in the job. The values within it keep their own places.
  [[nodiscard]] Parameter copied_to(Place place) const;

  /// Adds an entry to a table, in place of any with its key.
  Parameter& set(Parameter entry);
  [[nodiscard]] Parameter* find_to_change(std::string_view key);

  /// "job.toml, line 7: quark.light.mass " followed by `problem`.
  [[nodiscard]] std::string describe(std::string_view problem) const;
  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  [[nodiscard]] std::string spell(const Names& without_keys, bool is_resolved) const;
  [[nodiscard]] const Parameter* default_of(std::string_view key) const;
  [[noreturn]] void refuse_as_not(std::string_view expected) const;
  [[noreturn]] void refuse_as_unknown(const Names& known) const;

  Place place_;
  Value value_;
  std::optional<std::string> as_typed_;
  mutable std::list<Parameter> defaults_;  ///< a list, since callers hold references
  mutable std::optional<std::string> plainer_;
  mutable bool read_ = false;
  mutable bool keys_checked_ = false;
  bool is_kept_as_written_ = false;
};

/// A value of a job that is written in C++: `true`, `1e-8`, `"point"`, `{1, 1, 1, -1}` for a list,
/// `{{0, 0, 0}}` for a list of lists, and `{}` for an empty table.
struct Parameter::Literal {
  // NOLINTBEGIN(google-explicit-constructor)
  Literal() : value(Table{}) {}
  Literal(bool flag) : value(flag) {}
  Literal(int number) : value(std::int64_t{number}) {}
  Literal(double number) : value(number) {}
  Literal(const char* text) : value(std::string(text)) {}
  Literal(std::string_view text) : value(std::string(text)) {}
  Literal(std::initializer_list<Literal> items);
  // NOLINTEND(google-explicit-constructor)

  Value value;
};

/// The text of a path or a pattern of paths. Refuses what was meant for a shell or for Windows,
/// such as "~/results", which would otherwise make a folder named "~".
const std::string& read_path(const Parameter& value);

}  // namespace modqcd
