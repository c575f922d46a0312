#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <regex>

#include "base/errors.hpp"
#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "base/subprocess.hpp"
#include "bench/page_cache.hpp"
#include "bench/scratch_folder.hpp"
#include "campaign/directory_lock.hpp"
#include "comm/files/shared_file.hpp"
#include "comm/launch/own_program.hpp"
#include "doctor/checks.hpp"
#include "io/input_file.hpp"
#include "io/pending_file.hpp"
#include "io/text_file.hpp"

namespace modqcd::doctor {
namespace {

namespace fs = std::filesystem;

constexpr double slow_disk_rate = 2e7;  // bytes per second

/// The directory or its nearest ancestor that exists. A job would create the missing levels.
fs::path nearest_existing(fs::path directory) {
  while (directory.has_relative_path() && !io::is_there(directory)) {
    directory = directory.parent_path();
  }
  return directory.empty() ? "." : directory;
}

/// As results are: written under another name, synced, and renamed over an earlier file.
void publish_twice(const fs::path& file, const std::string& text) {
  for (const std::string& content : {std::string("an earlier form"), text}) {
    io::PendingFile pending(file);
    pending.append(content);
    pending.commit();
  }
}

bool holds(const fs::path& file, const std::string& text) {
  return io::is_there(file) && io::read_text_file(file, "trial file", 1) == text;
}

/// All ranks write one file at once, as a group does with a field, and each reads another's part.
/// Collective; fails on all ranks or on none.
Findings measure_speed(const fs::path& folder, const comm::Communicator& world) {
  constexpr std::size_t mib = 1 << 20;
  const std::size_t bytes = std::clamp<std::size_t>(1024 / world.size(), 1, 8) * mib;
  const auto part_of = [bytes](int rank) {
    std::vector<std::uint64_t> numbers(bytes / sizeof(std::uint64_t));
    std::iota(numbers.begin(), numbers.end(), rank * bytes);
    return numbers;
  };
  const auto rate_of = [&](const std::function<void()>& work) {
    world.barrier();
    const Stopwatch stopwatch;
    work();
    return static_cast<double>(bytes * world.size()) / world.max(stopwatch.seconds());
  };

  std::vector<std::uint64_t> numbers = part_of(world.rank());
  const std::span<std::byte> part = std::as_writable_bytes(std::span(numbers));
  const double writing = rate_of([&] {
    const auto file = comm::SharedFile::create(world, folder / "field");
    world.agree([&] { file.write(world.rank() * bytes, part); });
    file.sync();
  });
  const bool is_first_of_node = comm::ranks_on_this_node(world).is_leader();
  double cached = 0;
  world.agree([&] { cached = is_first_of_node ? bench::drop_from_page_cache({folder}) : 0; });
  const int writer = (world.rank() + world.size() / 2) % world.size();
  const double reading = rate_of([&] {
    const auto file = comm::SharedFile::open(world, folder / "field");
    world.agree([&] { file.read(writer * bytes, part); });
  });
  if (world.any(numbers != part_of(writer))) {
    throw Error("a rank does not read what another has written into the same file");
  }

  Findings findings{{Verdict::ok,
                     fmt::format("Together they write a file at {}/s, and read it at {}/s{}.",
                                 format_bytes(writing), format_bytes(reading),
                                 world.max(cached) > 0.5 ? " from the cache" : ""),
                     "",
                     {{"write_bytes_per_second", writing}, {"read_bytes_per_second", reading}}}};
  if (writing < slow_disk_rate) {
    findings.push_back({Verdict::warning, "Writing is slow.",
                        "Put output.directory on the site's parallel scratch file system."});
  }
  return findings;
}

/// The coordinator's lock must show on every node, since the next job may start on any.
Findings check_lock(const fs::path& folder, const comm::Communicator& world) {
  const bool is_seen = DirectoryLock::is_held(io::ResultDirectory(folder));
  if (!world.any(!is_seen)) return {{Verdict::ok, "All ranks see a lock that one of them holds."}};
  if (is_seen) return {};
  return {
      {Verdict::warning,
       fmt::format("On {}, file locks do not show, so nothing keeps two jobs out of one directory.",
                   comm::host_name()),
       "Ask the site to mount Lustre with 'flock', or NFS without 'nolock'. Until then, never "
       "run two jobs with one output.directory."}};
}

/// Only on Lustre does lfs answer. A progressive layout has several counts, and -1 means all.
Findings check_striping(const fs::path& directory) {
  const std::string path = shell_word(absolute(directory));
  const std::string layout = output_of("lfs getstripe -d " + path + " 2>/dev/null").value_or("");
  if (layout.find("stripe_count:") == std::string::npos) return {};
  if (std::regex_search(layout, std::regex(R"(stripe_count:\s*(-1|[2-9]|[1-9]\d))"))) {
    return {{Verdict::ok, "Lustre stripes large files over several storage targets."}};
  }
  return {{Verdict::warning,
           "Lustre puts each file on one storage target, which all its readers and writers share.",
           fmt::format("Run 'lfs setstripe -E 256M -c 1 -E -1 -c 8 {}'. It holds for files and "
                       "folders that are made later.",
                       path)}};
}

/// The world's leader holds the lock of `folder`, and has published "rank 0" in it. Collective;
/// fails on all ranks or on none.
Findings check_from_all_ranks(const fs::path& folder, const comm::Groups& groups) {
  const comm::Communicator& world = groups.world();
  const std::string directory = folder.parent_path();
  bool is_shared = false;
  world.agree([&] { is_shared = holds(folder / "rank 0", folder); });
  if (world.any(!is_shared)) {
    if (is_shared) return {};
    return {
        {Verdict::failed,
         fmt::format("{}, on {}, does not see the file that rank 0 has put in '{}'.",
                     groups.own().name, comm::host_name(), directory),
         "Choose a file system that all partitions mount at the same path, and start all groups "
         "in one working directory."}};
  }
  world.agree([&] {
    if (groups.communicator().is_leader()) publish_twice(folder / groups.own().name, "");
  });
  Findings findings{{Verdict::ok, fmt::format("All ranks share '{}', and every group can write, "
                                              "sync and rename files there.",
                                              directory)}};
  for (const Findings& more : {measure_speed(folder, world), check_lock(folder, world),
                               world.is_leader() ? check_striping(directory) : Findings{}}) {
    findings.insert(findings.end(), more.begin(), more.end());
  }
  return findings;
}

}  // namespace

Findings check_file_system(const fs::path& directory, const comm::Groups& groups) {
  const comm::Communicator& world = groups.world();
  std::optional<bench::ScratchFolder> scratch;
  if (world.is_leader()) scratch.emplace(nearest_existing(directory), "doctor");
  const fs::path folder = world.broadcast_text(scratch ? scratch->path() : "");
  std::optional<DirectoryLock> lock;
  try {
    world.agree([&] {
      if (!world.is_leader()) return;
      if (const auto fault = io::why_not_writable(folder)) throw Error("cannot write to " + *fault);
      lock.emplace(io::ResultDirectory(folder));
      publish_twice(folder / "rank 0", folder);
    });
    return check_from_all_ranks(folder, groups);
  } catch (const Error& error) {
    return {
        {Verdict::failed, fmt::format("A job could not store its results: {}.", error.what()),
         "Give --directory, and the job's output.directory, a folder on the site's scratch file "
         "system in which every node may write and your quota has room."}};
  }
}

}  // namespace modqcd::doctor
