#include "measurements/multigrid/set_up.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/log.hpp"
#include "base/stopwatch.hpp"
#include "fields/back_end/runtime.hpp"
#include "io/input_file.hpp"
#include "kernels/dirac/domain_wall_operator.hpp"
#include "measurements/gauge/smeared_links.hpp"
#include "measurements/multigrid/mode_file.hpp"
#include "measurements/quarks/checkpoint_files.hpp"
#include "measurements/quarks/low_modes.hpp"
#include "measurements/quarks/vector_records.hpp"
#include "solvers/multigrid/mode_records.hpp"

namespace modqcd {
namespace {

/// `shape` has the keys `block` and `basis`, and `table` has `count`.
CompressionSettings read_settings(const Parameter& table, const Parameter* shape, int ls,
                                  const Coordinate& lattice) {
  if (ls == 1) table.refuse("needs a domain-wall quark, whose fifth dimension it cuts into blocks");
  CompressionSettings settings = CompressionSettings::for_lattice(lattice);
  if (const Parameter* block = shape != nullptr ? shape->find("block") : nullptr) {
    settings.block = block->coordinate();
    if (const auto fault = CoarseLattice::fault_of(lattice, settings.block)) block->refuse(*fault);
  }
  if (const Parameter* basis = shape != nullptr ? shape->find("basis") : nullptr) {
    settings.basis = basis->integer(1, settings.largest_basis(ls));
  }
  const Parameter* count = table.find("count");
  settings.count = count != nullptr ? count->integer(1, settings.most_modes(lattice))
                                    : std::min(settings.count, settings.most_modes(lattice));
  return settings;
}

CompressionSettings read_multigrid(const Parameter& table, int ls, const Coordinate& lattice) {
  table.allow_only({"count", "basis", "block", "directory", CheckpointPlan::key});
  return read_settings(table, &table, ls, lattice);
}

/// For a table of low modes, whose `compress` is true or a table.
CompressionSettings read_compression(const Parameter& table, int ls, const Coordinate& lattice) {
  for (const char* key : {"tolerance", "basis", "max_restarts", "chebyshev", "operator"}) {
    if (const Parameter* unused = table.find(key))
      unused->refuse("does not apply to compressed modes");
  }
  const Parameter& compress = table.at("compress");
  if (compress.is_table()) compress.allow_only({"basis", "block"});
  static_cast<void>(table.at("count"));
  CompressionSettings settings =
      read_settings(table, compress.is_table() ? &compress : nullptr, ls, lattice);
  settings.is_smoothed = read_holder(table) != Role::solve;
  return settings;
}

ObjectType modes_object(const CompressionSettings& settings, int ls) {
  return {"compressed modes", mode_record_type(settings, ls),
          [](const std::any& object) {
            return to_records(std::any_cast<const CompressedModes&>(object));
          },
          [settings, ls](const Lattice& lattice, const SiteRecords& records) {
            require_even_grid(lattice);
            return std::any(
                modes_from_records(FermionSpace(lattice, ls).on(Parity::odd), settings, records));
          }};
}

class SetUpTask : public Task {
 public:
  enum class Purpose { multigrid, low_modes, measurement };

  SetUpTask(const Parameter& table, Quark quark, const CompressionSettings& settings,
            Purpose purpose, TaskSetup& setup)
      : quark_(std::move(quark)),
        links_(operator_links(quark_.links, setup.tasks)),
        settings_(settings),
        purpose_(purpose),
        holder_(purpose == Purpose::multigrid ? Role::solve : read_holder(table)),
        directory_(read_directory(table)),
        checkpoints_(table, vector_file_bytes(settings_.basis, volume(setup.lattice), ls()),
                     setup) {
    if (directory_) check_own_file(table.at("directory"), setup.tasks);
    const SiteIndex sites = volume(setup.lattice);
    const auto bytes = static_cast<double>(settings_.bytes_needed(sites, ls()));
    setup.notes.push_back(table.describe(fmt::format(
        "has {}; they take {} in each {} group that holds them, and {} while they are computed",
        settings_.identity(), format_bytes(bytes), name_of(holder_),
        format_bytes(
            bytes + static_cast<double>(settings_.set_up_bytes(sites, ls(), back_end().is_gpu))))));
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration{.role = holder_,
                                .shares_outputs = true,
                                .is_measurement = purpose_ == Purpose::measurement,
                                .may_be_skipped = quark_.solver.skips_failures,
                                .counted_as = "set-ups",
                                .only_saves_time = purpose_ == Purpose::multigrid};
    if (!declaration.is_measurement) declaration.outputs = {modes_object(settings_, ls())};
    declaration.working_bytes_on = [this](const RankShare& rank) {
      const SiteIndex sites = rank.sites;
      const bool hands_on = purpose_ != Purpose::measurement;
      return settings_.set_up_bytes(sites, ls(), rank.is_gpu) +
             DomainWallOperator::bytes_needed(sites) +
             (hands_on ? 0 : settings_.bytes_needed(sites, ls()));
    };
    if (directory_) {
      declaration.mobility = Mobility::when_loading;
      declaration.file_bytes = [this](SiteIndex sites) {
        return sites * mode_record_bytes(settings_, ls());
      };
    }
    return declaration;
  }

  [[nodiscard]] bool only_loads(const Configuration& configuration) const override {
    return directory_ && io::is_there(path_in(configuration.name));
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {links_}; }

  [[nodiscard]] std::string identity(int /*index*/) const override {
    return quark_.identity + "\n" + settings_.identity();
  }

  void run(int index, TaskContext& context) const override {
    require_even_grid(context.lattice());
    const Stopwatch watch;
    const auto& links = context.input<GaugeField>(0);
    DomainWallOperator d(links, quark_.action);
    std::optional<ModeFile> file;
    if (directory_) file.emplace(path_in(context.configuration().name), settings_, quark_, links);

    const auto heed_stop = [&](std::string_view /*stage*/, double /*fraction*/) {
      if (context.should_stop()) throw StoppedEarly("stopped while loading compressed modes");
    };
    std::optional<CompressionOutcome> outcome = file ? file->load(heed_stop) : std::nullopt;
    if (!outcome) {
      if (file) file->check_writable();
      CheckpointFiles checkpoint(checkpoints_, context, links, identity(index));
      outcome = compute(d.reduced(), checkpoint, context);
      if (file) file->store(*outcome);
      checkpoint.remove();
    }
    record(*outcome, watch.seconds(), context);
    if (purpose_ != Purpose::measurement) context.set_output(0, outcome->modes);
  }

 private:
  [[nodiscard]] int ls() const { return quark_.action.ls(); }

  [[nodiscard]] std::filesystem::path path_in(const std::string& configuration) const {
    return *directory_ / configuration / (quark_.name + ".compressed.h5");
  }

  /// Two groups might otherwise write one file at the same time.
  void check_own_file(const Parameter& blamed, const TaskGraph& tasks) const {
    const auto file = [](const SetUpTask& task) {
      return absolute(task.path_in("any")).lexically_normal();
    };
    for (int task = 0; task < tasks.size(); ++task) {
      const auto* other = dynamic_cast<const SetUpTask*>(tasks[task].task.get());
      if (other == nullptr || !other->directory_ || file(*other) != file(*this)) continue;
      blamed.refuse(fmt::format(
          "would hold two compressed sets of {}, this one and that of /{}; keep only one there",
          quark_.name, tasks[task].name));
    }
  }

  CompressionOutcome compute(LinearOperator& a, Checkpoint& checkpoint,
                             const TaskContext& context) const {
    try {
      NormalOperator n(a);
      return compressed_low_modes(n, settings_, checkpoint);
    } catch (const SolveError& error) {
      throw SolveError(fmt::format("{}: the set-up of {} failed: {}", context.configuration().name,
                                   quark_.name, error.what()));
    }
  }

  /// A set-up for the multigrid records no dataset, so that result files are alike whatever the
  /// method.
  void record(const CompressionOutcome& outcome, double seconds, TaskContext& context) const {
    context.report_progress(fmt::format(
        "{} compressed modes of {}, {}", settings_.count, quark_.name,
        outcome.applications == 0 ? "loaded"
                                  : fmt::format("{} applications", outcome.applications)));
    if (purpose_ == Purpose::multigrid) return;
    context.record_whole("ritz_values", {{outcome.ritz_values.size()}, outcome.ritz_values});
    context.record_whole("applications", {{}, std::vector{outcome.applications}});
    context.record_whole("seconds", {{}, std::vector{seconds}});
  }

  Quark quark_;
  ObjectName links_;
  CompressionSettings settings_;
  Purpose purpose_;
  Role holder_;
  std::optional<std::filesystem::path> directory_;
  CheckpointPlan checkpoints_;
};

std::string multigrid_task_name(const Parameter& quark_table) {
  return "multigrid/" + quark_table.key();
}

}  // namespace

bool has_compressed_low_modes(const Parameter& quark_table) {
  const Parameter* table = quark_table.find("low_modes");
  return table != nullptr && asks_to_compress(*table);
}

bool preconditions_with_low_modes(const Parameter& quark_table) {
  return has_compressed_low_modes(quark_table) &&
         read_holder(quark_table.at("low_modes")) == Role::solve;
}

bool has_set_up(const Parameter& quark_table, const TaskSetup& setup) {
  return setup.tasks.find(multigrid_task_name(quark_table)).has_value();
}

SetUp add_set_up(const Parameter& quark_table, TaskSetup& setup) {
  if (preconditions_with_low_modes(quark_table)) {
    if (const Parameter* unused = quark_table.find("multigrid")) {
      unused->refuse("would go unused, since the compressed low_modes are this quark's multigrid");
    }
    return add_compressed_low_modes(quark_table, setup);
  }
  const Parameter& table = quark_table.at_or("multigrid", {});
  const Quark quark = read_quark(quark_table, setup.job);
  const auto settings = read_multigrid(table, quark.action.ls(), setup.lattice);
  SetUp set_up{{multigrid_task_name(quark_table)}, settings};
  if (!has_set_up(quark_table, setup)) {
    setup.tasks.add(
        set_up.modes.task,
        std::make_unique<SetUpTask>(table, quark, settings, SetUpTask::Purpose::multigrid, setup));
  }
  return set_up;
}

void pass_over_multigrid_table(const Parameter& quark_table, const TaskSetup& setup) {
  const Parameter* table = quark_table.find("multigrid");
  if (table == nullptr) return;
  read_multigrid(*table, read_quark(quark_table, setup.job).action.ls(), setup.lattice);
  for (const Parameter& entry : table->entries()) static_cast<void>(table->find(entry.key()));
}

SetUp add_compressed_low_modes(const Parameter& quark_table, TaskSetup& setup) {
  const Parameter& table = quark_table.at("low_modes");
  table.allow_only(read_holder(table) == Role::solve
                       ? low_mode_keys()
                       : low_mode_keys({"rounds", "round_iterations"}));
  const Quark quark = read_quark(quark_table, setup.job);
  const auto settings = read_compression(table, quark.action.ls(), setup.lattice);
  SetUp set_up{{low_modes_task_name(quark_table)}, settings};
  if (!setup.tasks.find(set_up.modes.task)) {
    setup.tasks.add(
        set_up.modes.task,
        std::make_unique<SetUpTask>(table, quark, settings, SetUpTask::Purpose::low_modes, setup),
        settings.identity());
  }
  return set_up;
}

std::unique_ptr<Task> make_compressed_eigenvalues_task(const Parameter& table, Quark quark,
                                                       TaskSetup& setup) {
  const CompressionSettings settings = read_compression(table, quark.action.ls(), setup.lattice);
  return std::make_unique<SetUpTask>(table, std::move(quark), settings,
                                     SetUpTask::Purpose::measurement, setup);
}

}  // namespace modqcd
