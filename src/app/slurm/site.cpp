#include "app/slurm/site.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <string_view>

#include "app/slurm/component_keys.hpp"
#include "base/errors.hpp"
#include "base/parameter.hpp"
#include "base/spelling.hpp"
#include "input/toml_reader.hpp"
#include "io/text_file.hpp"

namespace modqcd::app {
namespace {

constexpr int format_version = 1;

/// The files of sites/, by name. They are compiled in, so that a program finds them wherever it is.
const std::map<std::string_view, std::string_view> shipped_profiles{
#include "shipped_profiles.inc"
};

std::string text_of_profile(const std::string& name) {
  if (shipped_profiles.contains(name)) return std::string(shipped_profiles.at(name));
  std::error_code absent;
  if (name.find_first_of("/.") == std::string::npos && !std::filesystem::exists(name, absent)) {
    Names names;
    for (const auto& profile : shipped_profiles) names.push_back(profile.first);
    throw InputError(fmt::format("--site: '{}' is neither a file nor a known site; {}", name,
                                 suggest(name, names)));
  }
  return io::read_text_file(name, "site profile", /*largest_mib=*/1);
}

/// A later version may have other keys, so this comes before they are checked.
void check_version(const Parameter& root) {
  const Parameter* version = root.find("version");
  if (version == nullptr) {
    throw InputError(fmt::format("{}: a site profile starts with the line 'version = {}'",
                                 root.place().origin, format_version));
  }
  if (version->integer(1) > format_version) {
    version->refuse(fmt::format("is {}, but this modqcd reads site profiles up to version {}",
                                version->integer(), format_version));
  }
}

/// Text, or a number as it would be typed.
std::string as_typed(const Parameter& value) {
  if (value.is_list() || value.is_table()) value.refuse("must be text or a number");
  return value.is_text() ? value.text() : value.as_written();
}

/// The values that --partition would be given for this key.
std::vector<std::string> values_of(const Parameter& entry) {
  std::vector<std::string> values;
  const std::string& key = entry.key();
  if (key == "environment") {
    for (const Parameter& variable : entry.entries()) {
      values.push_back(variable.key() + "=" + as_typed(variable));
    }
    return values;
  }
  const bool takes_list =
      key == "modules" || key == "setup" || key == "option" || key == "srun-option";
  if (!takes_list || !entry.is_list()) return {as_typed(entry)};
  if (entry.as_written() == "[]") return {};
  for (const Parameter& item : entry.items()) values.push_back(item.text());
  return key == "modules" ? std::vector{fmt::to_string(fmt::join(values, " "))} : values;
}

Component blank(const std::string& partition) {
  return {.partition = partition, .ranks_per_node = 0, .slurm_partition = partition};
}

Component read_partition(const Parameter& table) {
  table.allow_only(component_keys());
  Component component = blank(table.key());
  for (const Parameter& entry : table.entries()) {
    for (const std::string& value : values_of(entry)) {
      try {
        set_key(component, entry.key(), value);
      } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}: {}: {}", entry.place().origin, table.path(), error.what()));
      }
    }
  }
  return component;
}

}  // namespace

Component Site::nodes_of(const std::string& partition) const {
  if (partitions.empty()) return blank(partition);
  const auto found = std::ranges::find(partitions, partition, &Component::partition);
  if (found != partitions.end()) return *found;
  Names known;
  for (const Component& component : partitions) known.emplace_back(component.partition);
  throw InputError(
      fmt::format("--partition {0}: the site profile {1} has no such partition. If its nodes are "
                  "like those of a listed one ({2}), name that one and add partition={0}",
                  partition, name, fmt::join(known, ", ")));
}

Site read_site(const std::string& name_or_path) {
  const Parameter root = input::parse_toml(text_of_profile(name_or_path), name_or_path);
  check_version(root);
  root.allow_only({"version", "untried", "mpi", "account", "stripes", "partition"});
  Site site;
  site.name = name_or_path;
  site.is_untried = root.at_or("untried", false).boolean();
  site.mpi = root.at_or("mpi", "").text();
  site.account = root.at_or("account", "").text();
  site.stripes = root.at_or("stripes", 0).integer(0);
  for (const Parameter& table : root.at_or("partition", {}).entries()) {
    site.partitions.push_back(read_partition(table));
  }
  return site;
}

}  // namespace modqcd::app
