// A vector's file is named after its checksum, and the index lists those of the latest snapshot.
// The index is replaced after the new files are on disk and before the old ones are removed, so a
// kill at any moment leaves a whole snapshot.
#include "measurements/quarks/checkpoint_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include "base/log.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "io/damage.hpp"
#include "io/fields/field_file.hpp"
#include "io/fingerprint.hpp"
#include "io/input_file.hpp"
#include "io/result_directory.hpp"
#include "io/result_file.hpp"
#include "measurements/quarks/vector_records.hpp"

namespace modqcd {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t checkpoint_version = 1;

/// By default a snapshot is due after this time, or after so many times as long as the last took.
constexpr double usual_seconds = 600;
constexpr double work_per_store = 10;

template <class T>
void broadcast_list(std::vector<T>& list, const comm::Communicator& ranks) {
  std::size_t size = list.size();
  ranks.broadcast(std::as_writable_bytes(std::span(&size, 1)));
  list.resize(size);
  ranks.broadcast(std::as_writable_bytes(std::span(list)));
}

Datasets read_without_remedy(const fs::path& path) try {
  return io::read_result_file(path);
} catch (const io::DamagedFile& damage) {
  io::refuse(path, damage.problem());
}

}  // namespace

CheckpointPlan::CheckpointPlan(const Parameter& table, std::size_t bytes, TaskSetup& setup)
    : results(setup.directory), table_path(table.path()) {
  if (const Parameter* interval = table.find(key)) {
    seconds = interval->real();
    if (*seconds < 0) interval->refuse("must be positive, or 0 for no checkpoints");
  }
  if (is_off()) return;
  setup.notes.push_back(table.describe(
      fmt::format("takes up to {} on disk for the checkpoint of each configuration in progress",
                  format_bytes(2 * static_cast<double>(bytes)))));
}

CheckpointFiles::CheckpointFiles(const CheckpointPlan& plan, const TaskContext& context,
                                 GaugeField links, std::string identity)
    : plan_(plan),
      context_(context),
      ranks_(context.lattice().communicator),
      links_(std::move(links)),
      identity_(std::move(identity)),
      folder_(io::ResultDirectory(plan.results).pieces(context.configuration().name) /
              ("checkpoint." + io::fingerprint(plan.table_path))),
      title_(fmt::format("{}: {}", context.configuration().name, plan.table_path)) {}

std::optional<Snapshot> CheckpointFiles::load(const FermionSpace& space) try {
  if (!ranks_.any(ranks_.is_leader() && io::is_there(index()))) return std::nullopt;
  Snapshot snapshot = read_index();
  for (const StoredVector& vector : listed_) {
    stop_if_asked();
    snapshot.vectors.push_back(read(vector, space));
    snapshot.revisions.push_back(static_cast<int>(vector.revision));
  }
  if (ranks_.is_leader()) log::info(title_ + " goes on from its checkpoint");
  unstored_ = {};
  return snapshot;
} catch (const InputError& damage) {
  if (ranks_.is_leader()) {
    log::warning(
        fmt::format("{} starts again, since it cannot go on from {}", title_, damage.what()));
  }
  remove();
  return std::nullopt;
}

void CheckpointFiles::offer(const std::function<Snapshot()>& take) {
  if (plan_.is_off()) return stop_if_asked();
  const double patience =
      plan_.seconds.value_or(std::max(usual_seconds, work_per_store * seconds_of_last_store_));
  const bool is_stopping = ranks_.any(context_.should_stop());
  if (!is_stopping && !ranks_.any(unstored_.seconds() > patience)) return;

  const Stopwatch watch;
  try {
    store(take());
    if (is_stopping && ranks_.is_leader()) log::info(title_ + " has stored a checkpoint");
  } catch (const Error& failure) {
    if (ranks_.is_leader()) {
      log::warning(fmt::format("{} has no new checkpoint: {}", title_, failure.what()));
    }
  }
  remove_unlisted();
  seconds_of_last_store_ = watch.seconds();
  unstored_ = {};
  if (is_stopping) throw StoppedEarly("stopped in " + plan_.table_path);
}

void CheckpointFiles::remove() {
  listed_.clear();
  if (!ranks_.is_leader()) return;
  std::error_code harmless;
  fs::remove(index(), harmless);
  fs::remove_all(folder_, harmless);
}

fs::path CheckpointFiles::file_of(const StoredVector& vector) const {
  return folder_ / fmt::format("{:016x}.h5", static_cast<std::uint64_t>(vector.checksum));
}

const std::string& CheckpointFiles::fingerprint() {
  if (fingerprint_.empty()) {
    fingerprint_ = io::fingerprint(fmt::format(
        "{}\nlinks = {}", identity_, io::links_checksum(to_records(links_), context_.lattice())));
  }
  return fingerprint_;
}

/// Sets `listed_`, and gives a snapshot that has only its numbers.
Snapshot CheckpointFiles::read_index() {
  const std::vector<std::string> ours{fingerprint()};
  Snapshot snapshot;
  ranks_.agree([&] {
    if (!ranks_.is_leader()) return;
    const Datasets file = read_without_remedy(index());
    if (values_of<std::int64_t>(file, "checkpoint/version") != std::vector{checkpoint_version}) {
      io::refuse(index(), fmt::format("it is not a checkpoint of version {}", checkpoint_version));
    }
    if (values_of<std::string>(file, "checkpoint/fingerprint") != ours) {
      io::refuse(index(), "it was made with other links or other keys");
    }
    snapshot.numbers = values_of<double>(file, "checkpoint/numbers");
    const auto& rows = values_of<std::int64_t>(file, "checkpoint/vectors");
    for (std::size_t i = 0; i + 1 < rows.size(); i += 2) listed_.push_back({rows[i], rows[i + 1]});
  });
  broadcast_list(snapshot.numbers, ranks_);
  broadcast_list(listed_, ranks_);
  return snapshot;
}

FermionBlock CheckpointFiles::read(const StoredVector& vector, const FermionSpace& space) const {
  const Lattice& lattice = context_.lattice();
  const io::StoredField field = io::read_field_file(file_of(vector), lattice, {file_record(space)});
  if (static_cast<std::int64_t>(io::field_checksum(field.records, lattice)) != vector.checksum) {
    io::refuse(file_of(vector), "it holds another vector than the checkpoint lists");
  }
  FermionBlock block(space, 1, SolverPrecision::single);
  copy_from_records({&block, 1}, field.records);
  return block;
}

CheckpointFiles::StoredVector CheckpointFiles::write(const FermionBlock& vector,
                                                     int revision) const {
  const Lattice& lattice = context_.lattice();
  const SiteRecords records = to_records({&vector, 1});
  const StoredVector stored{static_cast<std::int64_t>(io::field_checksum(records, lattice)),
                            revision};
  io::write_field_file(file_of(stored), lattice, records, vector_file_options(vector.space()));
  return stored;
}

void CheckpointFiles::store(const Snapshot& snapshot) {
  if (ranks_.is_leader()) {
    std::error_code reported_by_the_write;
    create_directories(folder_, reported_by_the_write);
  }
  std::vector<StoredVector> vectors;
  std::vector<std::int64_t> rows;
  for (std::size_t i = 0; i < snapshot.vectors.size(); ++i) {
    const int revision = snapshot.revisions.at(i);
    const bool is_on_disk = i < listed_.size() && listed_[i].revision == revision;
    vectors.push_back(is_on_disk ? listed_[i] : write(snapshot.vectors[i], revision));
    rows.insert(rows.end(), {vectors.back().checksum, revision});
  }
  const Datasets file{{"checkpoint/version", {{}, std::vector{checkpoint_version}}},
                      {"checkpoint/table", {{}, std::vector{plan_.table_path}}},
                      {"checkpoint/fingerprint", {{}, std::vector{fingerprint()}}},
                      {"checkpoint/numbers", {{snapshot.numbers.size()}, snapshot.numbers}},
                      {"checkpoint/vectors", {{vectors.size(), 2}, rows}}};
  ranks_.agree([&] {
    if (ranks_.is_leader()) io::write_result_file(index(), file);
  });
  listed_ = std::move(vectors);
}

void CheckpointFiles::remove_unlisted() const {
  if (!ranks_.is_leader()) return;
  std::set<fs::path> kept{index()};
  for (const StoredVector& vector : listed_) kept.insert(file_of(vector));
  std::error_code harmless;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, harmless)) {
    if (!kept.contains(entry.path())) fs::remove_all(entry.path(), harmless);
  }
}

}  // namespace modqcd
