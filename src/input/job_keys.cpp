#include "input/job_keys.hpp"

#include <fmt/format.h>

#include <set>

#include "input/toml_reader.hpp"

namespace modqcd::input {
namespace {

/// Adds the quarks and sources that a value names, and those that they name in turn.
void add_named_tables(const Parameter& value, const Parameter& root,
                      std::set<const Parameter*>& tables) {
  if (value.is_table() || (value.is_list() && value.as_written() != "[]")) {
    for (const Parameter& part : value.is_list() ? value.items() : value.entries()) {
      if (part.key() != "type") add_named_tables(part, root, tables);
    }
  }
  if (!value.is_text()) return;
  for (const char* section : {"quark", "source"}) {
    for (const Parameter& table : named_tables(root, section)) {
      if (table.key() == value.text() && tables.insert(&table).second) {
        add_named_tables(table, root, tables);
      }
    }
  }
}

}  // namespace

Parameter parse_job(const JobText& job, const std::string& name) {
  Parameter root = parse_toml(job.text, name);
  for (const std::string& assignment : job.overrides) apply_override(root, assignment);
  return root;
}

std::span<const Parameter> named_tables(const Parameter& root, std::string_view section) {
  const Parameter* tables = root.find(section);
  if (tables == nullptr) return {};
  for (const Parameter& table : tables->entries()) {
    const std::string& name = table.key();
    if (!table.is_table()) {
      table.refuse(fmt::format("must be in a table with a name, such as [{}.first]", section));
    }
    if (name.empty() || name == "." || name.find_first_of({'/', '\0'}) != std::string::npos) {
      table.refuse("needs another name: one without '/', and neither empty nor '.'");
    }
  }
  return tables->entries();
}

MeasurementKeys keys_of_measurements(const Parameter& root) {
  MeasurementKeys all;
  for (const Parameter& measurement : named_tables(root, "measure")) {
    std::set<const Parameter*> tables{&measurement};
    add_named_tables(measurement, root, tables);
    ResolvedKeys& keys = all[measurement.key()];
    for (const Parameter* table : tables) {
      // Of the solver's settings, only the tolerances change the answer.
      const std::string solver = table->path() + ".solver.";
      for (const auto& entry : table->resolved_keys()) {
        if (!entry.first.starts_with(solver) || entry.first.ends_with("tolerance"))
          keys.insert(entry);
      }
    }
  }
  return all;
}

}  // namespace modqcd::input
