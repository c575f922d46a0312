#include "campaign/stored_steps.hpp"

#include <fmt/core.h>

#include <map>
#include <stdexcept>
#include <type_traits>

#include "base/errors.hpp"
#include "io/result_file.hpp"

namespace modqcd {
namespace {

const std::string prefix = "job/steps/";

/// Each share is a step's number, a path's number and a count of rows, which is this for a label.
constexpr std::size_t share_numbers = 3;
constexpr std::int64_t whole_dataset = -1;

template <class T>
Dataset list(std::vector<T> values) {
  const std::size_t size = values.size();
  return {{size}, std::move(values)};
}

template <class T>
const std::vector<T>& required(const Datasets& file, const std::string& name) {
  return std::get<std::vector<T>>(file.at(prefix + name).values);
}

Dataset cut_rows(const Dataset& whole, std::size_t first, std::size_t count) {
  const std::size_t rows = whole.shape.at(0);
  if (first > rows || count > rows - first) throw std::out_of_range("rows");
  Dataset cut{whole.shape, {}, whole.attributes};
  cut.shape.front() = count;
  std::visit(
      [&](const auto& values) {
        const std::size_t row = rows == 0 ? 0 : values.size() / rows;
        cut.values = std::decay_t<decltype(values)>(values.data() + first * row,
                                                    values.data() + (first + count) * row);
      },
      whole.values);
  return cut;
}

void share_out(const Datasets& file, std::vector<StoredStep>& steps) {
  const auto& paths = required<std::string>(file, "paths");
  const auto& shares = required<std::int64_t>(file, "shares");
  std::vector<std::size_t> rows_taken(paths.size());
  for (std::size_t i = 0; i < shares.size(); i += share_numbers) {
    StepResults& results = steps.at(shares[i]).results;
    const std::string& path = paths.at(shares.at(i + 1));
    const std::int64_t count = shares.at(i + 2);
    if (count == whole_dataset) {
      results.labels[path] = file.at(path);
    } else {
      results.rows[path] = cut_rows(file.at(path), rows_taken[shares[i + 1]], count);
      rows_taken[shares[i + 1]] += count;
    }
  }
}

StoredSteps take_apart(const Datasets& file, const std::filesystem::path& path, bool with_results) {
  const InputError refusal(
      fmt::format("{}: its /job/steps is missing or damaged, so nothing says what it holds; move "
                  "the file away, or use another output.directory",
                  path.string()));
  try {
    StoredSteps stored{required<std::string>(file, "gauge").at(0),
                       required<std::string>(file, "plan").at(0)};
    const auto& physics = required<std::string>(file, "physics");
    for (std::size_t i = 0; i < physics.size(); i += 2)
      stored.physics_fingerprints[physics[i]] = physics.at(i + 1);
    const auto& tasks = required<std::string>(file, "task");
    const auto& fingerprints = required<std::string>(file, "fingerprint");
    for (std::size_t i = 0; i < tasks.size(); ++i)
      stored.steps.push_back({tasks[i], fingerprints.at(i)});
    if (with_results) share_out(file, stored.steps);
    return stored;
  } catch (const std::out_of_range&) {
    throw InputError(refusal);
  } catch (const std::bad_variant_access&) {
    throw InputError(refusal);
  }
}

}  // namespace

Datasets StoredSteps::join() const {
  Datasets file;
  std::vector<std::string> tasks;
  std::vector<std::string> fingerprints;
  std::vector<std::string> paths;
  std::map<std::string, std::int64_t> path_numbers;
  std::vector<std::int64_t> shares;
  const auto add_share = [&](const std::string& path, std::int64_t count) {
    const auto [entry, is_new] = path_numbers.try_emplace(path, std::ssize(paths));
    if (is_new) paths.push_back(path);
    shares.insert(shares.end(), {std::ssize(tasks), entry->second, count});
  };
  for (const StoredStep& step : steps) {
    append_results(step.results, file);
    for (const auto& entry : step.results.labels) add_share(entry.first, whole_dataset);
    for (const auto& [path, rows] : step.results.rows) {
      add_share(path, static_cast<std::int64_t>(rows.shape.at(0)));
    }
    tasks.push_back(step.task);
    fingerprints.push_back(step.fingerprint);
  }
  std::vector<std::string> physics;
  for (const auto& [measurement, fingerprint] : physics_fingerprints)
    physics.insert(physics.end(), {measurement, fingerprint});
  file[prefix + "physics"] = {{physics_fingerprints.size(), 2}, physics};
  file[prefix + "gauge"] = {{}, std::vector{gauge_fingerprint}};
  file[prefix + "plan"] = {{}, std::vector{plan_fingerprint}};
  file[prefix + "task"] = list(tasks);
  file[prefix + "fingerprint"] = list(fingerprints);
  file[prefix + "paths"] = list(paths);
  file[prefix + "shares"] = {{shares.size() / share_numbers, share_numbers}, shares};
  return file;
}

StoredSteps StoredSteps::split(const Datasets& file, const std::filesystem::path& path) {
  return take_apart(file, path, /*with_results=*/true);
}

StoredSteps StoredSteps::read_list(const std::filesystem::path& path) {
  return take_apart(io::read_result_file(path, prefix), path, /*with_results=*/false);
}

}  // namespace modqcd
