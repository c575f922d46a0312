#include "measurements/quarks/sloppy_level.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <vector>

namespace modqcd {
namespace {

constexpr std::string_view mark = "/sloppy ";

const Parameter* iterations_of(const TaskSetup& setup) {
  return setup.sloppy_level != nullptr ? setup.sloppy_level->iterations : nullptr;
}

std::string suffix_of_limits(const TaskSetup& setup) {
  std::vector<std::string> limits;
  if (setup.sloppy_tolerance) limits.push_back(fmt::format("{}", *setup.sloppy_tolerance));
  if (const Parameter* iterations = iterations_of(setup)) {
    limits.push_back(fmt::format("{} iterations", iterations->integer()));
  }
  return limits.empty() ? "" : fmt::format("{}{}", mark, fmt::join(limits, " or "));
}

}  // namespace

SloppyLevel::SloppyLevel(const Parameter& table, const Parameter& job)
    : iterations(table.find("iterations")) {
  if (iterations != nullptr) static_cast<void>(iterations->integer(1));
  const Parameter* replacements = table.find("quarks");
  if (replacements == nullptr) return;
  if (!replacements->is_table())
    replacements->refuse("must be a table, such as { light = \"short\" }");
  Names known;
  for (const Parameter& quark : job.at("quark").entries()) known.push_back(quark.key());
  replacements->allow_only(known);
  for (const Parameter& entry : replacements->entries()) {
    const Parameter& cheaper = table_named_by(replacements->at(entry.key()), job, "quark");
    if (read_quark(cheaper, job).action.boundary !=
        read_quark(job.at("quark").at(entry.key()), job).action.boundary) {
      entry.refuse(
          fmt::format("names a quark with another boundary or twist than quark.{}", entry.key()));
    }
    quarks[entry.key()] = &cheaper;
  }
}

const Parameter& quark_to_solve(const Parameter& name, const TaskSetup& setup) {
  const Parameter& table = table_named_by(name, setup.job, "quark");
  const SloppyLevel* level = setup.sloppy_level;
  return level != nullptr && level->quarks.contains(table.key()) ? *level->quarks.at(table.key())
                                                                 : table;
}

void loosen_if_sloppy(Quark& quark, const TaskSetup& setup) {
  const std::string suffix = suffix_of_limits(setup);
  if (suffix.empty() || !quark.is_solved_here) return;
  SolverSettings& settings = quark.solver.settings;
  if (const Parameter* iterations = iterations_of(setup)) {
    if (quark.solver.madwf) {
      iterations->refuse(fmt::format(
          "cannot cut short the MADWF of quark.{0}; count the iterations of its stand-in, with "
          "quarks = {{ {0} = \"...\" }}",
          quark.name));
    }
    settings.max_iterations = iterations->integer();
    quark.solver.may_end_at_limit = true;
  }
  settings.tolerance = setup.sloppy_tolerance.value_or(settings.tolerance);
  settings.slice_tolerance = std::numeric_limits<double>::infinity();
  settings.wall_weight = 1;  // sloppy results depend on the weight, and stored ones used 1
  quark.name += suffix;
}

bool is_sloppy(const Quark& quark) {
  return quark.name.find(mark) != std::string::npos;
}

std::string sloppy_suffix(const TaskSetup& setup) {
  std::string suffix = suffix_of_limits(setup);
  if (setup.sloppy_level == nullptr) return suffix;
  for (const auto& [name, cheaper] : setup.sloppy_level->quarks) {
    suffix += fmt::format("/{} for {}", cheaper->key(), name);
  }
  return suffix;
}

}  // namespace modqcd
