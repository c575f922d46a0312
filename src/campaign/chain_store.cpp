#include "campaign/chain_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/errors.hpp"
#include "io/input_file.hpp"
#include "io/result_directory.hpp"
#include "io/result_file.hpp"
#include "measurements/gauge/generation.hpp"

namespace modqcd {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> lines_of(const std::string& identity) {
  std::vector<std::string> lines;
  std::istringstream text(identity);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

std::string key_of(const std::string& line) {
  return line.substr(0, line.find(" = "));
}

void check_identity(const std::string& stored, const std::string& wanted, const fs::path& path) {
  if (stored == wanted) return;
  const auto old_lines = lines_of(stored);
  const auto new_lines = lines_of(wanted);
  // Look first for a key that only one side has. Adding or removing a sea quark also changes
  // defaults, but the message should name the quark.
  const auto first_lacking = [](const auto& lines, const auto& others) {
    const auto found = std::ranges::find_if(lines, [&](const std::string& line) {
      return std::ranges::count(others, key_of(line), key_of) == 0;
    });
    return found != lines.end() ? *found : std::string();
  };
  std::string old = first_lacking(old_lines, new_lines);
  std::string now = first_lacking(new_lines, old_lines);
  if (old.empty() && now.empty()) {
    const auto [in_old, in_new] = std::ranges::mismatch(old_lines, new_lines);
    if (in_old == old_lines.end() || in_new == new_lines.end()) return;
    old = *in_old;
    now = *in_new;
  }
  throw InputError(
      fmt::format("{} holds a chain with {}, but the job has {}. Nothing was changed; use another "
                  "output.directory, where hmc.start may name this chain's last configuration",
                  path.string(), old.empty() ? "no " + key_of(now) : old,
                  now.empty() ? "no " + key_of(old) : now));
}

}  // namespace

ChainStore::ChainStore(const Job& job) : job_(job) {
  for (int chain = 0; chain < job.ensemble.chains; ++chain) histories_.push_back(read_own(chain));
}

bool ChainStore::must_generate(const Configuration& configuration, bool has_results) const {
  const int recorded = histories_[configuration.chain].trajectories();
  return recorded < job_.generation->end_of_step(configuration) ||
         !(has_results || io::is_there(configuration.gauge_file));
}

void ChainStore::claim_folders() const {
  for (int chain = 0; chain < job_.ensemble.chains; ++chain) {
    if (histories_[chain].trajectories() > 0) continue;
    std::error_code reported_by_the_write;
    fs::create_directories(folder(chain), reported_by_the_write);
    write(chain);
  }
}

void ChainStore::extend(const Configuration& configuration, const Datasets& rows) {
  const io::ChainHistory part = io::ChainHistory::from(rows).value();
  histories_[configuration.chain].insert(
      job_.generation->end_of_step(configuration) - part.trajectories(), part);
  write(configuration.chain);
}

fs::path ChainStore::folder(int chain) const {
  return job_.ensemble.configurations[chain].gauge_file.parent_path();
}

io::ChainHistory ChainStore::read_own(int chain) const {
  const std::string identity = job_.generation->identity();
  const std::optional<io::ChainHistory> stored = io::ChainHistory::read(folder(chain));
  if (stored && stored->trajectories() > 0) {
    check_identity(stored->identity, identity, io::ChainHistory::path_in(folder(chain)));
    return *stored;
  }
  if (stored) return {identity};
  for (const Configuration& configuration : job_.ensemble.configurations) {
    if (configuration.chain != chain || !io::is_there(configuration.gauge_file)) continue;
    throw InputError(
        fmt::format("{} would be overwritten, but it is not from this job's chain: there is no "
                    "hmc.h5 beside it. Nothing was changed; use another output.directory",
                    configuration.gauge_file.string()));
  }
  return {identity};
}

void ChainStore::write(int chain) const {
  Datasets file = histories_[chain].datasets();
  describe_job(job_, file);
  io::write_result_file(io::ChainHistory::path_in(folder(chain)), file,
                        io::ResultDirectory(job_.directory).scratch());
}

void fit_chains_to_groups(Job& job, const std::vector<Roles>& groups) {
  if (!job.generation) return;
  const auto runners = static_cast<int>(
      std::ranges::count_if(groups, [](const Roles& roles) { return roles[Role::hmc]; }));
  const int begun = job.generation->begun_chains;
  if (begun > runners) {
    job.notes.push_back(fmt::format(
        "the directory holds {} chains, more than there are HMC groups, so they take turns",
        begun));
  } else if (begun == 1 && runners > 1) {
    job.notes.push_back(
        fmt::format("the directory holds a single chain, so only one of the {} HMC groups has "
                    "work; for several chains, use another output.directory",
                    runners));
  } else {
    job.ensemble = job.generation->ensemble(job.directory, runners);
  }
}

}  // namespace modqcd
