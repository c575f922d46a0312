#include "io/chain_history.hpp"

#include <algorithm>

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
}

Datasets ChainHistory::datasets() const {
  return {{identity_path, {{}, std::vector{identity}}},
          {"plaquette", {{plaquette.size()}, plaquette}},
          {"delta_h", {{delta_h.size()}, delta_h}},
          {"accepted", {{accepted.size()}, accepted}},
          {links_path, {{links.size()}, links}}};
}

std::optional<ChainHistory> ChainHistory::from(const Datasets& datasets) {
  const auto& identities = values_of<std::string>(datasets, identity_path);
  if (identities.size() != 1) return {};
  ChainHistory history{identities.front(), values_of<double>(datasets, "plaquette"),
                       values_of<double>(datasets, "delta_h"),
                       values_of<std::int64_t>(datasets, "accepted"),
                       values_of<std::int64_t>(datasets, links_path)};
  history.links.resize(history.plaquette.size());
  if (history.delta_h.size() != history.plaquette.size() ||
      history.accepted.size() != history.plaquette.size()) {
    return {};
  }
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
