#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>
#include <optional>

#include "app/command.hpp"
#include "app/job_arguments.hpp"
#include "app/json_output.hpp"
#include "app/planning/layout_study.hpp"
#include "app/slurm/sbatch_options.hpp"
#include "base/log.hpp"
#include "measurements/quarks/solve_task.hpp"
#include "run/node_resources.hpp"
#include "schedule/sizing.hpp"

namespace modqcd::app {
namespace {

constexpr int most_configurations = 1'000'000;

struct PlanArguments {
  JobArguments job;
  bool as_json = false;
  std::optional<int> group_size;
  std::optional<int> configurations;
  std::optional<double> memory_gib;
  SbatchOptions sbatch;
  std::string cost_path;
};

/// An outside group's propagators count too.
std::int64_t count_solves(const Job& job) {
  std::int64_t columns = 0;
  for (const Plan::Step& step : job.plan.steps) {
    const TaskGraph::Entry& entry = job.tasks[step.task];
    if (const auto* solve = dynamic_cast<const SolveTask*>(entry.task.get())) {
      columns += solve->columns();
    } else if (entry.declaration.counted_as == "propagators") {
      columns += FermionField::site_components;
    }
  }
  return columns * std::ssize(job.ensemble.configurations);
}

Json as_json(const Job& job, const Sizing& sizing) {
  Json object{{"lattice", job.ensemble.lattice},
              {"configurations", job.ensemble.configurations.size()}};
  for (const auto& [what, count] : sizing.counts) object[what] = count;
  object["solves"] = count_solves(job);
  object["bytes_streamed"] = sizing.streamed.shared + sizing.streamed.unshared;
  for (const GroupSize& size : sizing.group_sizes) {
    Json memory{{"alone", size.alone.total()}};
    for (const Role role : roles_in(job))
      memory[std::string(name_of(role))] = size.by_role[role].total();
    memory["solve_on_device"] = size.on_gpu[Role::solve];
    object["group_sizes"].push_back(
        {{"ranks", size.ranks}, {"grids", size.grids}, {"bytes_per_rank", memory}});
  }
  return object;
}

std::string list_grids(const std::vector<Coordinate>& grids, std::size_t most) {
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < std::min(grids.size(), most); ++i)
    texts.push_back(to_string(grids[i], " "));
  if (grids.size() > most) texts.push_back(fmt::format("{} more", grids.size() - most));
  return fmt::to_string(fmt::join(texts, ", "));
}

void print_counts(const Job& job, const Sizing& sizing) {
  log::info(fmt::format("lattice: {}\nconfigurations: {}", to_string(job.ensemble.lattice),
                        job.ensemble.configurations.size()));
  for (const auto& [what, count] : sizing.counts) log::info(fmt::format("{}: {}", what, count));
  log::info(fmt::format("solves: {}, one for each spin-colour column", count_solves(job)));
  log::info(
      fmt::format("streamed: {} of propagators and the like, and {} of links and other shared "
                  "fields with one group in each role",
                  format_bytes(sizing.streamed.unshared), format_bytes(sizing.streamed.shared)));
}

void print_group_sizes(const Job& job, const Sizing& sizing) {
  constexpr std::string_view row = "{:>6}{:>12}{:>12}{:>12}{:>12}{}{:>12}  {}";
  const auto for_hmc = [&](const std::string& cell) {
    return job.generation ? fmt::format("{:>12}", cell) : "";
  };
  log::info("\nmemory per rank, by a group's ranks and role");
  log::info(fmt::format(row, "ranks", "solve", "(on a GPU)", "contract", "io", for_hmc("hmc"),
                        "all roles", "-geom, best first"));
  for (const GroupSize& size : sizing.group_sizes) {
    const auto of = [&](Role role) { return format_bytes(size.by_role[role].total()); };
    log::info(fmt::format(
        row, size.ranks, of(Role::solve), format_bytes(size.on_gpu[Role::solve]),
        of(Role::contract), of(Role::io), for_hmc(of(Role::hmc)), format_bytes(size.alone.total()),
        list_grids(size.grids, sizing.group_sizes.size() == 1 ? size.grids.size() : 3)));
  }
}

/// As in a run, a job that does not fit the given memory does without methods that only save time.
Job read_to_fit(const PlanArguments& arguments, const TaskRegistry& tasks,
                std::optional<double> memory) {
  Job job = arguments.job.read(tasks);
  const auto resize = [&] {
    auto& all = job.ensemble.configurations;
    if (arguments.configurations) all.resize(*arguments.configurations, Configuration(all.back()));
  };
  resize();
  const std::vector<Component> components = arguments.sbatch.components(job);
  const bool fits =
      components.empty()
          ? !memory || smallest_fit(size_job(job, arguments.group_size), *memory) != nullptr
          : !Machine(job, MemoryModel(job), components, {}, memory).shortage();
  if (fits) return job;
  job = arguments.job.read(tasks, input::Memory::scarce);
  resize();
  return job;
}

ExitStatus plan(const PlanArguments& arguments, const TaskRegistry& tasks) {
  constexpr double bytes_per_gib = 1 << 30;
  const std::optional<double> memory =
      arguments.memory_gib ? std::optional(*arguments.memory_gib * bytes_per_gib) : std::nullopt;
  const Job job = read_to_fit(arguments, tasks, memory);
  Sizing sizing = size_job(job, arguments.group_size);
  sizing.counts.try_emplace("propagators", 0);
  const std::vector<Component> components = arguments.sbatch.components(job);
  std::optional<LayoutStudy> study;
  std::optional<std::string> advice;
  if (!components.empty()) {
    study.emplace(job, components, memory, arguments.cost_path);
    if (arguments.sbatch.wants_script()) arguments.sbatch.write_script(job, arguments.job.file);
    // A user who only asks for a script is not kept waiting for a calibration.
    const bool wants_prediction = arguments.as_json || !arguments.sbatch.wants_script();
    if (wants_prediction && !study->has_costs()) study->calibrate(tasks);
    if (wants_prediction || study->has_costs()) study->predict();
  } else if (memory) {
    advice = check_fit(sizing, *memory);
  } else if (!arguments.group_size) {
    advice = check_fit(sizing, host_memory(), "this machine's");
  }

  if (arguments.as_json) {
    Json object = as_json(job, sizing);
    if (study) study->add_to(object);
    print_json(object);
  } else {
    print_counts(job, sizing);
    if (!study || arguments.group_size) print_group_sizes(job, sizing);
    if (study) study->print();
  }
  for (const std::string& note : job.notes) log::note(note);
  for (const std::string& warning : job.warnings) log::warning(warning);
  if (advice) log::note(*advice);
  return ExitStatus::done;
}

}  // namespace

void add_plan_command(const Commands& commands) {
  const auto arguments = std::make_shared<PlanArguments>();
  CLI::App* parser = commands.parser.add_subcommand(
      "plan", "Check a job, size it and predict its time, with no launch");
  arguments->job.add_to(*parser);
  add_json_flag(*parser, arguments->as_json);
  parser
      ->add_option("--group-size", arguments->group_size,
                   "Size groups of so many ranks only, and list all their grids")
      ->type_name("N")
      ->transform(integer_from(1));
  parser
      ->add_option("--memory", arguments->memory_gib,
                   "Refuse the job if a solver rank needs more than this")
      ->type_name("GIB")
      ->check(CLI::PositiveNumber.description(""));
  parser
      ->add_option("--configurations", arguments->configurations,
                   "Size and predict the job as if it had this many configurations")
      ->type_name("N")
      ->transform(integer_from(1))
      ->check(CLI::Range(1, most_configurations).description(""));
  arguments->sbatch.add_to(*parser);
  parser
      ->add_option("--costs", arguments->cost_path,
                   "Predict from the runs in another directory, or from a file of costs")
      ->type_name("PATH")
      ->needs("--partition");
  parser->footer(
      "Prints the counts of solves and bytes, the memory of each role, and the grids that fit:\n"
      "  modqcd plan job.toml --group-size 8 --memory 80\n"
      "Predicts the time, GPU-hours and disk space on given nodes:\n"
      "  modqcd plan job.toml --partition batch 2 ranks=4 --partition booster 16 gpus=4");
  parser->callback([=] { commands.action = [=] { return plan(*arguments, commands.tasks); }; });
}

}  // namespace modqcd::app
