#include "input/shorthands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "measurements/correlators/baryon_species.hpp"
#include "measurements/quarks/quark.hpp"

namespace modqcd::input {
namespace {

constexpr std::size_t most_combinations = 4096;

/// As Parameter::find, but the entry does not count as read, and the table may be anything.
const Parameter* peek(const Parameter& table, std::string_view key) {
  if (!table.is_table()) return nullptr;
  const auto found = std::ranges::find(table.entries(), key, &Parameter::key);
  return found != table.entries().end() ? &*found : nullptr;
}

/// Empty if the entry is missing or no text.
std::string text_at(const Parameter& table, std::string_view key) {
  const Parameter* value = peek(table, key);
  return value != nullptr && value->is_text() ? value->text() : "";
}

std::span<const Parameter> tables_in(const Parameter& job, std::string_view section) {
  const Parameter* tables = peek(job, section);
  if (tables == nullptr) return {};
  return tables->entries();
}

void set_section(Parameter& job, std::string_view section, std::vector<Parameter> tables) {
  if (const Parameter* old = peek(job, section)) {
    job.set({old->place(), Parameter::Table{std::move(tables)}});
  }
}

/// Puts the [smearing.*] tables where they are named.
class NamedSmearings {
 public:
  explicit NamedSmearings(const Parameter& job) : job_(job) {}

  Parameter filled_in(Parameter table) {
    for (const char* key : {"smear", "sink_smear"}) {
      if (const Parameter* value = peek(table, key)) table.set(quark_smearing(*value));
    }
    return with_links(std::move(table));
  }

  [[nodiscard]] bool is_used(const std::string& name) const { return used_.contains(name); }

 private:
  Parameter quark_smearing(const Parameter& value) {
    if (!value.is_list()) return with_links(named_by(value));
    Parameter::List each;
    for (const Parameter& item : value.items()) each.items.push_back(with_links(named_by(item)));
    return {value.place(), std::move(each)};
  }

  Parameter with_links(Parameter table) {
    if (const Parameter* links = peek(table, "links")) table.set(named_by(*links));
    return table;
  }

  Parameter named_by(const Parameter& value) {
    if (!value.is_text()) return value;
    used_.insert(value.text());
    return table_named_by(value, job_, "smearing").copied_to(value.place());
  }

  Parameter job_;  ///< a copy, since looking a table up marks it as read
  std::set<std::string> used_;
};

Parameter with_smearings_filled_in(const Parameter& job, std::vector<std::string>& notes) {
  if (peek(job, "smearing") == nullptr) return job;
  Parameter::Table others{job.entries()};
  std::erase_if(others.entries, [](const Parameter& entry) { return entry.key() == "smearing"; });
  Parameter full(job.place(), std::move(others));
  for (const Parameter& table : tables_in(job, "smearing")) {
    if (!table.is_table()) table.refuse("must be in a table with a name, such as [smearing.first]");
  }
  NamedSmearings smearings(job);
  for (const char* section : {"quark", "source", "measure"}) {
    std::vector<Parameter> tables;
    for (const Parameter& table : tables_in(job, section))
      tables.push_back(smearings.filled_in(table));
    set_section(full, section, std::move(tables));
  }
  for (const Parameter& table : tables_in(job, "smearing")) {
    if (!smearings.is_used(table.key())) notes.push_back(table.describe("is not used"));
  }
  return full;
}

Parameter with_suffix(const Parameter& table, const std::string& suffix) {
  const Parameter::Place& place = table.place();
  return table.copied_to({place.key + suffix, place.path + suffix, place.origin});
}

/// "_u", "_10" or "_p1,0,-1".
std::string suffix_for(const Parameter& item) {
  if (item.is_text()) return "_" + item.text();
  if (!item.is_list()) return fmt::format("_{}", item.integer());
  const auto& n = item.items(3);
  return fmt::format("_p{},{},{}", n[0].integer(), n[1].integer(), n[2].integer());
}

/// The first key's items vary slowest.
std::vector<Parameter> combinations_of(const Parameter& source) {
  std::vector<Parameter> all{source};
  if (text_at(source, "type") != "sequential") return all;
  for (const std::string_view key : {"flavour", "polarisation", "momentum", "separation"}) {
    const Parameter* list = peek(source, key);
    if (list == nullptr || !list->is_list()) continue;
    if (key == "momentum" && !list->items().front().is_list()) continue;
    if (all.size() * list->items().size() > most_combinations) {
      list->refuse(fmt::format("makes more than {} sources of one table", most_combinations));
    }
    std::vector<Parameter> longer;
    for (const Parameter& table : all) {
      for (const Parameter& item : list->items()) {
        longer.push_back(with_suffix(table, suffix_for(item)));
        longer.back().set(item.copied_to({list->key(), item.path(), item.place().origin}));
      }
    }
    all = std::move(longer);
  }
  return all;
}

void check_names(const std::vector<Parameter>& tables) {
  std::set<std::string> names;
  for (const Parameter& table : tables) {
    if (names.insert(table.key()).second) continue;
    table.refuse(
        "is there twice; the lists in a sequential source give each combination of values a name, "
        "and no two names may be the same");
  }
}

/// Leaves the measurement as it is if anything is amiss, for its own task to say what.
void add_open_quark(Parameter& measurement, const Parameter& job) {
  if (text_at(measurement, "type") != "three_point" || peek(measurement, "quark") != nullptr)
    return;
  const auto sources = tables_in(job, "source");
  const auto found = std::ranges::find(sources, text_at(measurement, "source"), &Parameter::key);
  if (found == sources.end() || text_at(*found, "type") != "sequential") return;
  // Reading the job's own table would hide its unread keys.
  const Parameter source = *found;  // NOLINT(performance-unnecessary-copy-initialization)
  const std::size_t line = source.find("baryon") != nullptr
                               ? source.at("flavour").choice(read_baryon_species(source).flavours)
                               : 0;
  const Parameter::Place& place = measurement.place();
  measurement.set(
      source.at("quarks").items()[line].copied_to({"quark", place.path + ".quark", place.origin}));
}

void write_out_lists(Parameter& job) {
  std::vector<Parameter> sources;
  std::map<std::string, std::vector<std::string>> suffixes;
  for (const Parameter& table : tables_in(job, "source")) {
    for (Parameter& source : combinations_of(table)) {
      suffixes[table.key()].push_back(source.key().substr(table.key().size()));
      sources.push_back(std::move(source));
    }
  }
  check_names(sources);
  set_section(job, "source", std::move(sources));

  std::vector<Parameter> measurements;
  for (const Parameter& table : tables_in(job, "measure")) {
    const auto source = suffixes.find(text_at(table, "source"));
    if (source == suffixes.end() || source->second.front().empty()) {
      measurements.push_back(table);
      continue;
    }
    for (const std::string& suffix : source->second) {
      measurements.push_back(with_suffix(table, suffix));
      measurements.back().set({peek(table, "source")->place(), source->first + suffix});
    }
  }
  check_names(measurements);
  for (Parameter& measurement : measurements) add_open_quark(measurement, job);
  set_section(job, "measure", std::move(measurements));
}

}  // namespace

Parameter written_out(const Parameter& job, std::vector<std::string>& notes) {
  Parameter full = with_smearings_filled_in(job, notes);
  write_out_lists(full);
  return full;
}

}  // namespace modqcd::input
