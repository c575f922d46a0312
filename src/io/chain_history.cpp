#include "io/chain_history.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/dataset.hpp"
#include "io/damage.hpp"
#include "io/input_file.hpp"
#include "io/result_file.hpp"

namespace modqcd::io {
namespace {

namespace fs = std::filesystem;

const std::string identity_path = "job/chain";
const std::string links_path = "job/links";

template <class T>
void insert_rows(std::vector<T>& rows, std::size_t before, const std::vector<T>& part) {
  rows.resize(std::max(rows.size(), before + part.size()));
  std::ranges::copy(part, rows.data() + before);
}

/// Calls visit(path, values, shape) for each dataset that a history may lack.
template <class History, class Visit>
void visit_optional(History& history, const Visit& visit) {
  using Shape = std::vector<std::size_t>;
  const std::size_t rows = history.plaquette.size();
  const std::size_t terms = history.terms.names.size();
  visit("terms/name", history.terms.names, Shape{terms});
  visit("terms/flavours", history.terms.flavours, Shape{terms});
  visit("terms/masses", history.terms.masses, Shape{terms, 2});
  visit("terms/level", history.terms.levels, Shape{terms});
  visit("steps", history.terms.steps, Shape{history.terms.steps.size()});
  visit("terms/force", history.force, Shape{rows, terms});
  visit("terms/largest_force", history.largest_force, Shape{rows, terms});
  visit("terms/iterations", history.iterations, Shape{rows, terms});
  visit("terms/seconds", history.seconds, Shape{rows, terms});
  const std::size_t checked_rows = history.reversal_links.empty() ? 0 : rows;
  visit("reversibility/links", history.reversal_links, Shape{checked_rows});
  visit("reversibility/delta_h", history.reversal_delta_h, Shape{checked_rows});
}

bool has_history(const fs::path& folder) {
  return is_there(ChainHistory::path_in(folder));
}

bool has_begun(const fs::path& folder) {
  return ChainHistory::read(folder).value_or(ChainHistory{}).trajectories() > 0;
}

}  // namespace

void ChainHistory::insert(int before, const ChainHistory& part) {
  insert_rows(plaquette, before, part.plaquette);
  insert_rows(delta_h, before, part.delta_h);
  insert_rows(accepted, before, part.accepted);
  insert_rows(links, before, part.links);
  std::ranges::replace(delta_h, infinity_in_transit, std::numeric_limits<double>::infinity());

  terms = part.terms;
  const std::size_t entries_before = before * terms.names.size();
  insert_rows(force, entries_before, part.force);
  insert_rows(largest_force, entries_before, part.largest_force);
  insert_rows(iterations, entries_before, part.iterations);
  insert_rows(seconds, entries_before, part.seconds);

  if (reversal_links.empty() && part.reversal_links.empty()) return;
  for (const auto member : {&ChainHistory::reversal_delta_h, &ChainHistory::reversal_links}) {
    (this->*member).resize(plaquette.size(), unchecked);
    insert_rows(this->*member, before, part.*member);
  }
}

Datasets ChainHistory::datasets() const {
  Datasets all{{identity_path, {{}, std::vector{identity}}},
               {"plaquette", {{plaquette.size()}, plaquette}},
               {"delta_h", {{delta_h.size()}, delta_h}},
               {"accepted", {{accepted.size()}, accepted}},
               {links_path, {{links.size()}, links}}};
  visit_optional(*this, [&](const char* path, const auto& values, const auto& shape) {
    if (!values.empty()) all[path] = {shape, values};
  });
  return all;
}

std::optional<ChainHistory> ChainHistory::from(const Datasets& datasets) {
  const auto& identities = values_of<std::string>(datasets, identity_path);
  if (identities.size() != 1) return {};
  ChainHistory history{identities.front(), values_of<double>(datasets, "plaquette"),
                       values_of<double>(datasets, "delta_h"),
                       values_of<std::int64_t>(datasets, "accepted"),
                       values_of<std::int64_t>(datasets, links_path)};
  history.links.resize(history.plaquette.size());
  visit_optional(history, [&]<class T>(const char* path, std::vector<T>& values, const auto&) {
    values = values_of<T>(datasets, path);
  });

  bool fits = history.delta_h.size() == history.plaquette.size() &&
              history.accepted.size() == history.plaquette.size();
  visit_optional(history, [&](const char*, const auto& values, const auto& shape) {
    fits = fits && values.size() ==
                       std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
  });
  if (!fits) return {};
  return history;
}

std::optional<ChainHistory> ChainHistory::read(const fs::path& folder) {
  if (!has_history(folder)) return {};
  std::string problem = "it is damaged, or not the history of a Markov chain";
  try {
    if (auto history = from(read_result_file(path_in(folder)))) return history;
  } catch (const DamagedFile& damage) {
    problem = damage.problem();
  }
  throw DamagedFile(path_in(folder), problem,
                    "restore it from a copy, or use another output.directory, where hmc.start "
                    "may name this chain's last configuration");
}

std::vector<fs::path> begun_chains(const fs::path& directory) {
  if (has_begun(directory)) return {directory};
  std::vector<fs::path> folders;
  for (int chain = 0; chain < 2 || has_history(directory / chain_name(chain)); ++chain) {
    folders.push_back(directory / chain_name(chain));
  }
  if (std::ranges::none_of(folders, has_begun)) return {};
  return folders;
}

std::string chain_name(int chain) {
  return "chain" + std::to_string(chain);
}

}  // namespace modqcd::io
