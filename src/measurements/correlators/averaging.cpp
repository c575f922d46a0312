#include "measurements/correlators/averaging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "measurements/correlators/derived.hpp"
#include "measurements/correlators/missing_signs.hpp"
#include "measurements/quarks/sloppy_level.hpp"

namespace modqcd {
namespace {

class FirstSteps : public Task {
 public:
  FirstSteps(std::unique_ptr<Task> task, int steps) : task_(std::move(task)), steps_(steps) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration = task_->declare();
    declaration.steps = steps_;
    return declaration;
  }
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return task_->inputs(index);
  }
  [[nodiscard]] std::string identity(int index) const override { return task_->identity(index); }
  void run(int index, TaskContext& context) const override { task_->run(index, context); }
  void renumber(int index, StepResults& results) const override { task_->renumber(index, results); }

 private:
  std::unique_ptr<Task> task_;
  int steps_;
};

/// Adds to each row of the estimate the mean of finer minus coarser, over the rows of the finer.
/// Leaves labels, which are integers or text, as they are.
void add_correction(const Dataset& finer, const Dataset& coarser, Dataset& estimate) {
  const auto correct = [&]<class T>(std::vector<T>& rows) {
    if constexpr (std::is_same_v<T, double> || std::is_same_v<T, std::complex<double>>) {
      const auto& fine = std::get<std::vector<T>>(finer.values);
      const auto& coarse = std::get<std::vector<T>>(coarser.values);
      const std::size_t count = finer.shape.front();
      std::vector<T> bias(fine.size() / count);
      for (std::size_t i = 0; i < fine.size(); ++i) {
        bias[i % bias.size()] += (fine[i] - coarse[i]) / static_cast<double>(count);
      }
      for (std::size_t i = 0; i < rows.size(); ++i) rows[i] += bias[i % bias.size()];
    }
  };
  std::visit(correct, estimate.values);
}

/// Forms the estimate when all levels are complete.
class CorrectedEstimate : public DerivedTask {
 public:
  /// The names of the levels' tasks, from the sloppy one to the exact one.
  CorrectedEstimate(std::vector<std::string> levels, MissingSigns signs)
      : levels_(std::move(levels)), signs_(signs) {}

  /// The correction is a mean over sources, so it needs the boundary signs. They are taken off
  /// again, since the estimate is stored as the plain measurement would be.
  void complete(const std::string& name, Datasets& file) const override {
    for (const std::string& level : levels_) signs_.apply(level, file);
    add_estimates(name, file);
    for (const std::string& level : levels_) signs_.apply(level, file);
    signs_.apply(name, file);
  }

 private:
  void add_estimates(const std::string& name, Datasets& file) const {
    Datasets estimates;
    for (const auto& [path, dataset] : file) {
      if (!path.starts_with(levels_.front() + "/")) continue;
      const std::string leaf = path.substr(levels_.front().size());
      // A cheaper action may lack a dataset, as a zMöbius quark lacks pa0.
      const auto has_it = [&](const std::string& level) { return file.contains(level + leaf); };
      if (!std::ranges::all_of(levels_, has_it)) continue;
      Dataset& estimate = estimates[name + leaf] = dataset;
      for (std::size_t i = 1; i < levels_.size(); ++i) {
        add_correction(file.at(levels_[i] + leaf), file.at(levels_[i - 1] + leaf), estimate);
      }
    }
    for (auto& [path, dataset] : estimates) file[path] = std::move(dataset);
  }

  std::vector<std::string> levels_;
  MissingSigns signs_;
};

using MakeTask = decltype(TaskKind::make);

/// The measurement of `table`, with the solves that a level's table asks for.
std::unique_ptr<Task> make_inexact(const MakeTask& make, const Parameter& table,
                                   const Parameter& level, const TaskSetup& setup) {
  const SloppyLevel sloppy(level, setup.job);
  std::vector<std::string> notes;
  TaskSetup loose{setup.job,      setup.lattice,   setup.tasks,  notes,
                  setup.ensemble, setup.directory, setup.outside};
  loose.sloppy_level = &sloppy;
  if (const Parameter* tolerance = level.find("tolerance")) {
    loose.sloppy_tolerance = tolerance->positive_real();
    if (*loose.sloppy_tolerance >= 1) tolerance->refuse("must be less than 1");
  }
  if (sloppy_suffix(loose).empty()) level.refuse("needs 'tolerance', 'iterations' or 'quarks'");
  std::unique_ptr<Task> task = make(table, loose);
  for (const std::string& note : notes) {
    if (std::ranges::count(setup.notes, note) == 0) setup.notes.push_back(note);
  }
  return task;
}

std::unique_ptr<Task> make_levels(const MakeTask& make, const Parameter& table, TaskSetup& setup) {
  const Parameter& ama = table.at("ama");
  ama.allow_only({"tolerance", "iterations", "quarks", "exact", "levels"});
  std::unique_ptr<Task> exact = make(table, setup);
  const std::string parameters = table.canonical({"ama"});
  int most_steps = exact->declare().steps;
  const int exact_steps = ama.at("exact").integer(1, most_steps);

  std::vector<std::string> names{table.key() + "/sloppy"};
  const std::string exact_name = table.key() + "/exact";
  setup.tasks.add(exact_name, std::make_unique<FirstSteps>(std::move(exact), exact_steps),
                  parameters);
  setup.tasks.add(names.back(), make_inexact(make, table, ama, setup), parameters);
  if (const Parameter* levels = ama.find("levels")) {
    for (const Parameter& level : levels->items()) {
      level.allow_only({"tolerance", "iterations", "quarks", "count"});
      most_steps = level.at("count").integer(exact_steps, most_steps);
      names.push_back(fmt::format("{}/level{}", table.key(), names.size()));
      auto task = std::make_unique<FirstSteps>(make_inexact(make, table, level, setup), most_steps);
      setup.tasks.add(names.back(), std::move(task), parameters);
    }
  }
  names.push_back(exact_name);
  return std::make_unique<CorrectedEstimate>(std::move(names), MissingSigns::of(table, setup.job));
}

}  // namespace

TaskKind with_averaging(TaskKind kind) {
  kind.keys.emplace_back("ama");
  kind.growing_keys.emplace_back("ama");
  kind.make = [make = kind.make](const Parameter& table, TaskSetup& setup) {
    return table.find("ama") != nullptr ? make_levels(make, table, setup) : make(table, setup);
  };
  return kind;
}

}  // namespace modqcd
