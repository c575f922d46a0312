#include "measurements/sources/position_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include "base/errors.hpp"
#include "io/file_survey.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "io/text_file.hpp"
#include "measurements/sources/source.hpp"

namespace modqcd {
namespace {

using Places = std::vector<Coordinate>;
using Words = std::vector<std::string>;

constexpr std::size_t largest_file_mib = 256;
constexpr std::string_view placeholder = "{configuration}";

/// Brackets and quotes part words too, so that the lists of Python and of CSV files are read.
Words words_of(std::string_view line) {
  constexpr std::string_view separators = " \t,;()[]\"'";
  line = line.substr(0, line.find('#'));
  Words words;
  for (std::size_t end = 0, start = 0;
       (start = line.find_first_not_of(separators, end)) != std::string_view::npos;) {
    end = line.find_first_of(separators, start);
    words.emplace_back(line.substr(start, end - start));
  }
  return words;
}

/// NumPy writes 4 as 4.000000000000000000e+00.
std::optional<int> whole_number(std::string_view word) {
  const std::optional<double> number = io::parse<double>(word);
  if (!number || !(std::abs(*number) < 2e9) || *number != std::trunc(*number)) return {};
  return static_cast<int>(*number);
}

/// One file. Its lines have coordinates, after the name or number of a configuration or without.
class PositionFile {
 public:
  PositionFile(const std::string& path, const Coordinate& lattice, bool is_time_only)
      : path_(path), lattice_(lattice), axes_(is_time_only ? "t" : "xyzt") {
    const auto read = [&] {
      return io::surveyed::Texts{io::read_text_file(path, "list of positions", largest_file_mib)};
    };
    const std::string whole = io::surveyed::texts("positions", path, read).front();
    std::string_view text = whole;
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
      io::refuse(path, "the file is in UTF-16; save it as UTF-8");
    }
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    while (!text.empty()) {
      ++line_;
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
      if (const Words words = words_of(line); !words.empty()) add_line(words);
    }
  }

  /// `unique_number` is the one that the configuration's name ends in, if no other's does.
  [[nodiscard]] const Places& of(const Configuration& configuration,
                                 const std::string& unique_number) const {
    const Places* found = nullptr;
    for (const std::string& label :
         std::set{std::string(), configuration.name, configuration.random_key, unique_number}) {
      const auto entry = positions_.find(label);
      if (entry == positions_.end()) continue;
      if (found != nullptr)
        io::refuse(path_,
                   "it names " + configuration.name + " under two different names; use only one");
      found = &entry->second;
    }
    if (found == nullptr) io::refuse(path_, "it has no line for " + configuration.name);
    return *found;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError(fmt::format("{}, line {}: {}", path_, line_, problem));
  }

  void add_line(const Words& words) {
    const bool is_first = columns_ == 0;
    if (is_first) columns_ = words.size();
    if (words.size() != columns_) {
      refuse(fmt::format("it has {} columns, and those before it have {}", words.size(), columns_));
    }
    if (columns_ != axes_.size() && columns_ != axes_.size() + 1) {
      refuse(fmt::format("it has {} columns, but must have {}, after a configuration or alone",
                         columns_, fmt::join(axes_, " ")));
    }
    const std::size_t first = columns_ - axes_.size();
    if (is_first && take_heading(words, first)) return;
    Coordinate x{};
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const std::size_t mu = std::string_view("xyzt").find(axes_[i]);
      const std::optional<int> value = whole_number(words[first + i]);
      if (!value || *value < 0 || *value >= lattice_[mu]) {
        refuse(fmt::format("{} is '{}', but must be an integer from 0 to {}", axes_[i],
                           io::printable(words[first + i]), lattice_[mu] - 1));
      }
      x[mu] = *value;
    }
    const std::string label = first > 0 ? words.front() : "";
    const std::optional<int> number = whole_number(label);
    positions_[number ? std::to_string(*number) : label].push_back(x);
  }

  /// A first line such as "t,x,y,z" gives the order of the columns.
  bool take_heading(const Words& words, std::size_t first) {
    std::string letters;
    for (std::size_t i = first; i < words.size(); ++i) {
      for (const unsigned char c : words[i]) letters += static_cast<char>(std::tolower(c));
    }
    if (!std::ranges::is_permutation(letters, axes_)) return false;
    axes_ = letters;
    return true;
  }

  std::string path_;
  Coordinate lattice_;
  std::string axes_;  ///< in the order of the columns
  std::size_t columns_ = 0;
  int line_ = 0;
  std::map<std::string, Places> positions_;  ///< by the first column, or under "" without one
};

/// Without leading zeros; empty if there is none.
std::string last_number(const std::string& name) {
  constexpr const char* digits = "0123456789";
  const std::size_t last = name.find_last_of(digits);
  if (last == std::string::npos) return {};
  const std::size_t first = name.find_last_not_of(digits, last) + 1;
  const std::optional<int> number = io::parse<int>(name.substr(first, last + 1 - first));
  return number ? std::to_string(*number) : "";
}

std::string path_for(std::string pattern, const std::string& name) {
  for (std::size_t at = 0; (at = pattern.find(placeholder, at)) != std::string::npos;
       at += name.size()) {
    pattern.replace(at, placeholder.size(), name);
  }
  return pattern;
}

/// The plan is the same on all configurations, so their lists must be equally long.
void cut_to_one_length(const Parameter& table, std::map<std::string, Places>& lists) {
  const auto length = [](const auto& entry) { return entry.second.size(); };
  const auto [shortest, longest] = std::ranges::minmax_element(lists, {}, length);
  const Parameter* wanted = table.find("count");
  const std::size_t count = wanted != nullptr ? wanted->integer(1) : length(*longest);
  if (length(*shortest) < count) {
    const std::string lack = fmt::format("{} has only {}", shortest->first, length(*shortest));
    if (wanted != nullptr) wanted->refuse(fmt::format("is {}, but {}", count, lack));
    table.refuse(
        fmt::format("has {} entries for {}, but {}; add count = {} to take that many from each",
                    count, longest->first, lack, length(*shortest)));
  }
  if (count > most_source_steps)
    table.refuse(fmt::format("has more than {} entries", most_source_steps));
  for (auto& entry : lists) entry.second.resize(count);
}

}  // namespace

std::map<std::string, Places> read_position_files(const Parameter& table, const TaskSetup& setup,
                                                  bool is_time_only) {
  table.allow_only({"file", "count"});
  if (setup.ensemble.chains > 0) {
    table.at("file").refuse(
        "cannot be used with [hmc], because the names of the configurations are not known before "
        "the launch; give a list, a grid or random positions");
  }
  const std::string& pattern = read_path(table.at("file"));
  std::map<std::string, int> numbers;
  for (const Configuration& configuration : setup.ensemble.configurations) {
    ++numbers[last_number(configuration.name)];
  }
  std::map<std::string, Places> lists;
  std::optional<PositionFile> file;
  for (const Configuration& configuration : setup.ensemble.configurations) {
    const std::string path = path_for(pattern, configuration.name);
    const bool is_own = path != pattern;
    if (!file || is_own) file.emplace(path, setup.lattice, is_time_only);
    const std::string number = last_number(configuration.name);
    lists[configuration.name] =
        file->of(configuration, is_own || numbers[number] == 1 ? number : "");
  }
  cut_to_one_length(table, lists);
  return lists;
}

}  // namespace modqcd
