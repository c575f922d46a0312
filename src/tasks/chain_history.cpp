#include "tasks/chain_history.hpp"

#include <algorithm>

#include "io/input_file.hpp"
#include "io/result_file.hpp"
#include "tasks/generation.hpp"

namespace modqcd {
namespace {

namespace fs = std::filesystem;

const std::string identity_path = "job/chain";

template <class T>
void insert_rows(std::vector<T>& rows, std::size_t before, const std::vector<T>& part) {
  rows.resize(std::max(rows.size(), before + part.size()));
  std::ranges::copy(part, rows.data() + before);
}

template <class T>
bool take(const Datasets& datasets, const std::string& path, std::vector<T>& values) {
  const auto found = datasets.find(path);
  if (found == datasets.end()) return false;
  const auto* stored = std::get_if<std::vector<T>>(&found->second.values);
  if (stored != nullptr) values = *stored;
  return stored != nullptr;
}

bool has_history(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(ChainHistory::path_in(folder), ignored);
}

bool has_begun(const fs::path& folder) {
  return ChainHistory::read(folder).value_or(ChainHistory{}).trajectories() > 0;
}

}  // namespace

void ChainHistory::insert(int before, const ChainHistory& part) {
  insert_rows(plaquette, before, part.plaquette);
  insert_rows(delta_h, before, part.delta_h);
  insert_rows(accepted, before, part.accepted);
}

Datasets ChainHistory::datasets() const {
  return {{identity_path, {{}, std::vector{identity}}},
          {"plaquette", {{plaquette.size()}, plaquette}},
          {"delta_h", {{delta_h.size()}, delta_h}},
          {"accepted", {{accepted.size()}, accepted}}};
}

std::optional<ChainHistory> ChainHistory::from(const Datasets& datasets) {
  ChainHistory history;
  std::vector<std::string> identities;
  if (!take(datasets, identity_path, identities) || identities.size() != 1 ||
      !take(datasets, "plaquette", history.plaquette) ||
      !take(datasets, "delta_h", history.delta_h) ||
      !take(datasets, "accepted", history.accepted) ||
      history.delta_h.size() != history.plaquette.size() ||
      history.accepted.size() != history.plaquette.size()) {
    return {};
  }
  history.identity = identities.front();
  return history;
}

std::optional<ChainHistory> ChainHistory::read(const fs::path& folder) {
  if (!has_history(folder)) return {};
  std::optional<ChainHistory> history = from(io::read_result_file(path_in(folder)));
  if (!history) io::refuse(path_in(folder), "it is not the history of a Markov chain");
  return history;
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

}  // namespace modqcd
