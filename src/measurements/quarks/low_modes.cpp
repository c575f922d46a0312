#include "measurements/quarks/low_modes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/log.hpp"
#include "base/parameter.hpp"
#include "base/stopwatch.hpp"
#include "kernels/dirac/quark_operator.hpp"
#include "measurements/built_in.hpp"
#include "measurements/gauge/smeared_links.hpp"
#include "measurements/multigrid/set_up.hpp"
#include "measurements/quarks/checkpoint_files.hpp"
#include "measurements/quarks/low_mode_files.hpp"
#include "measurements/quarks/quark.hpp"
#include "measurements/quarks/vector_records.hpp"
#include "solvers/deflation.hpp"

namespace modqcd {
namespace {

/// Each rank holds a dense matrix of the basis' size.
constexpr SiteIndex largest_basis = 16384;

/// Vectors are in single precision.
constexpr double smallest_tolerance = 1e-8;

/// A set is streamed in so many parts, so that a copy on its way takes little room.
constexpr int most_parts = 16;

enum class OperatorForm {
  even_odd,  ///< M†M on the odd sites, on which the solver iterates
  whole      ///< D†D
};

Chebyshev read_chebyshev(const Parameter& table) {
  table.allow_only({"degree", "from", "to"});
  const Chebyshev polynomial{table.at("degree").integer(1), table.at("from").positive_real(),
                             table.at("to").positive_real()};
  if (polynomial.to <= polynomial.from) table.at("to").refuse("must be greater than 'from'");
  return polynomial;
}

LanczosSettings read_lanczos(const Parameter& table, SiteIndex dimension) {
  const auto room = static_cast<int>(std::min(dimension / 2, largest_basis));
  LanczosSettings settings{.count = table.at("count").integer(1, room / 2)};
  const Parameter& tolerance = table.at_or("tolerance", settings.tolerance);
  settings.tolerance = tolerance.real();
  if (settings.tolerance < smallest_tolerance || settings.tolerance >= 1) {
    tolerance.refuse(fmt::format("must lie between {} and 1", smallest_tolerance));
  }
  const int usual_basis = settings.basis_size();
  const Parameter& basis = table.at_or("basis", usual_basis);
  if (table.find("basis") != nullptr) {
    settings.basis =
        basis.integer(LanczosSettings::smallest_basis(settings.count), std::max(room, usual_basis));
    basis.resolve_to(settings.basis_size());  // which is rounded up to whole blocks
  }
  if (const Parameter* limit = table.find("max_restarts"))
    settings.max_restarts = limit->integer(0);
  if (const Parameter* filter = table.find("chebyshev")) settings.filter = read_chebyshev(*filter);
  return settings;
}

int parts_for(int count) {
  return std::min(count, most_parts);
}

/// Loads or computes the lowest eigenpairs of a quark's operator, and records the eigenvalues.
class LowModesTask : public Task {
 public:
  enum class Purpose { deflation, measurement };

  LowModesTask(const Parameter& table, Quark quark, OperatorForm form, Purpose purpose,
               TaskSetup& setup)
      : quark_(std::move(quark)),
        links_(operator_links(quark_.links, setup.tasks)),
        form_(form),
        parities_(form == OperatorForm::whole ? 2 : 1),
        settings_(read_lanczos(table, volume(setup.lattice) / 2 * parities_ * quark_.action.ls() *
                                          FermionField::site_components)),
        holder_(read_holder(table)),
        directory_(read_directory(table)),
        parts_(purpose == Purpose::deflation ? parts_for(settings_.count) : 0),
        checkpoints_(table, file_bytes_of(settings_.basis_size(), volume(setup.lattice)), setup) {
    if (directory_) check_own_files(table.at("directory"), setup.tasks);
    const auto vector_bytes = static_cast<double>(bytes_of(1, volume(setup.lattice)));
    setup.notes.push_back(table.describe(
        fmt::format("takes {} in each {} group that holds the set, and {} while it is computed",
                    format_bytes(settings_.count * vector_bytes), name_of(holder_),
                    format_bytes(settings_.vectors_needed() * vector_bytes))));
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration{.role = holder_,
                                .shares_outputs = true,
                                .is_measurement = parts_ == 0,
                                .may_be_skipped = quark_.solver.skips_failures,
                                .counted_as = "eigenvector sets"};
    for (int part = 0; part < parts_; ++part) {
      declaration.outputs.push_back(
          odd_vectors_object("low modes", first_of(part + 1) - first_of(part), quark_.action.ls()));
    }
    declaration.working_bytes = [this](SiteIndex sites) {
      const int handed_on = parts_ > 0 ? settings_.count : 0;
      return bytes_of(settings_.vectors_needed() - handed_on + LanczosSettings::workspace_vectors,
                      sites) +
             QuarkOperator::bytes_needed(sites, quark_.action);
    };
    if (directory_) {
      declaration.mobility = Mobility::when_loading;
      declaration.file_bytes = [this](SiteIndex sites) {
        return file_bytes_of(settings_.count, sites);
      };
    }
    return declaration;
  }

  [[nodiscard]] bool only_loads(const Configuration& configuration) const override {
    const int numbers = FermionField::site_components * quark_.action.ls() / 2 * parities_;
    return directory_ &&
           LowModeFiles::has_set(*directory_ / configuration.name, quark_.name, numbers, settings_);
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {links_}; }

  [[nodiscard]] std::string identity(int /*index*/) const override { return quark_.identity; }

  void run(int /*index*/, TaskContext& context) const override {
    require_even_grid(context.lattice());
    const Stopwatch watch;
    const auto& links = context.input<GaugeField>(0);
    const auto d = QuarkOperator::make(links, quark_.action);
    NormalOperator a(form_ == OperatorForm::whole ? *d : d->reduced());
    std::optional<LowModeFiles> files;
    if (directory_) files.emplace(*directory_, quark_, links, context, a);

    std::optional<Eigenpairs> loaded = files ? files->load(settings_) : std::nullopt;
    if (files && !loaded) files->check_writable();
    CheckpointFiles checkpoint(
        checkpoints_, context, links,
        fmt::format("{}\n{}\nparities = {}", quark_.identity, settings_.identity(), parities_));
    LanczosOutcome outcome =
        loaded ? LanczosOutcome{std::move(*loaded)} : compute(a, checkpoint, context);
    if (files && !loaded) files->store(outcome.pairs, settings_.tolerance);
    checkpoint.remove();
    record(outcome, watch.seconds(), context);
    if (parts_ > 0) hand_on(weighted_modes(std::move(outcome.pairs)), context);
  }

 private:
  /// Two groups might otherwise write one set at the same time.
  void check_own_files(const Parameter& blamed, const TaskGraph& tasks) const {
    const auto files = [](const LowModesTask& task) {
      return absolute(*task.directory_ / task.quark_.name).lexically_normal();
    };
    for (int task = 0; task < tasks.size(); ++task) {
      const auto* other = dynamic_cast<const LowModesTask*>(tasks[task].task.get());
      if (other == nullptr || !other->directory_ || files(*other) != files(*this)) continue;
      blamed.refuse(
          fmt::format("would hold two sets of modes of {}, this one and that of /{}; keep only "
                      "one of them there",
                      quark_.name, tasks[task].name));
    }
  }

  [[nodiscard]] int first_of(int part) const { return settings_.count * part / parts_; }

  [[nodiscard]] std::size_t bytes_of(int vectors, SiteIndex sites) const {
    return FermionBlock::bytes_needed(sites, quark_.action.ls(), SolverPrecision::single) *
           parities_ * vectors;
  }

  [[nodiscard]] std::size_t file_bytes_of(int vectors, SiteIndex sites) const {
    return vector_file_bytes(parities_ * vectors, sites, quark_.action.ls());
  }

  LanczosOutcome compute(LinearOperator& a, Checkpoint& checkpoint,
                         const TaskContext& context) const {
    try {
      return lowest_eigenpairs(a, settings_, checkpoint);
    } catch (const SolveError& error) {
      throw SolveError(fmt::format("{}: the low modes of {} failed: {}",
                                   context.configuration().name, quark_.name, error.what()));
    }
  }

  void record(const LanczosOutcome& outcome, double seconds, TaskContext& context) const {
    const auto& [vectors, values, residuals] = outcome.pairs;
    const Chebyshev& filter = outcome.filter;
    context.record_whole("eigenvalues", {{values.size()}, values});
    context.record_whole("residuals", {{values.size()}, residuals});
    context.record_whole("applications", {{}, std::vector{outcome.applications}});
    context.record_whole("chebyshev",
                         {{3}, std::vector<double>{1.0 * filter.degree, filter.from, filter.to}});
    context.record_whole("seconds", {{}, std::vector{seconds}});
    context.report_progress(fmt::format(
        "{} low modes of {}, {:.3g} to {:.3g}, {}", values.size(), quark_.name, values.front(),
        values.back(),
        outcome.applications == 0 ? "loaded"
                                  : fmt::format("{} applications", outcome.applications)));
  }

  void hand_on(const VectorSet& modes, TaskContext& context) const {
    for (int part = 0; part < parts_; ++part) {
      context.set_output(
          part, VectorSet(modes.begin() + first_of(part), modes.begin() + first_of(part + 1)));
    }
  }

  Quark quark_;
  ObjectName links_;
  OperatorForm form_;
  int parities_;
  LanczosSettings settings_;
  Role holder_;
  std::optional<std::filesystem::path> directory_;
  int parts_;
  CheckpointPlan checkpoints_;
};

std::unique_ptr<Task> make_eigenvalues_task(const Parameter& table, TaskSetup& setup) {
  Quark quark = read_quark(table_named_by(table.at("quark"), setup.job, "quark"), setup.job);
  if (!quark.is_solved_here)
    table.at("quark").refuse(
        "names a quark whose propagators come from elsewhere, so it has no action here");
  if (asks_to_compress(table)) {
    return make_compressed_eigenvalues_task(table, std::move(quark), setup);
  }
  const bool is_whole =
      table.at_or("operator", "even_odd").choice({"even_odd", "unpreconditioned"}) == 1;
  return std::make_unique<LowModesTask>(table, std::move(quark),
                                        is_whole ? OperatorForm::whole : OperatorForm::even_odd,
                                        LowModesTask::Purpose::measurement, setup);
}

}  // namespace

Names low_mode_keys(const Names& further) {
  Names keys{"count",   "tolerance", "basis",    "max_restarts",     "chebyshev",
             "held_by", "directory", "compress", CheckpointPlan::key};
  keys.insert(keys.end(), further.begin(), further.end());
  return keys;
}

bool asks_to_compress(const Parameter& table) {
  const Parameter* compress = table.find("compress");
  return compress != nullptr && (compress->is_table() || compress->boolean());
}

Role read_holder(const Parameter& table) {
  return table.at_or("held_by", "solve").choice({"solve", "contract"}) == 1 ? Role::contract
                                                                            : Role::solve;
}

std::optional<std::filesystem::path> read_directory(const Parameter& table) {
  const Parameter* directory = table.find("directory");
  if (directory == nullptr) return std::nullopt;
  return read_path(*directory);
}

std::string low_modes_task_name(const Parameter& quark_table) {
  return "gauge/low_modes/" + quark_table.key();
}

LowModes read_low_modes(const Parameter& quark_table, TaskSetup& setup) {
  const Parameter& table = quark_table.at("low_modes");
  if (asks_to_compress(table)) {
    table.at("compress")
        .refuse("cannot serve a measurement that needs the eigenvectors themselves");
  }
  const std::string name = low_modes_task_name(quark_table);
  if (!setup.tasks.find(name)) {
    table.allow_only(low_mode_keys());
    auto task = std::make_unique<LowModesTask>(table, read_quark(quark_table, setup.job),
                                               OperatorForm::even_odd,
                                               LowModesTask::Purpose::deflation, setup);
    setup.tasks.add(name, std::move(task),
                    table.canonical({"directory", "max_restarts", CheckpointPlan::key}));
  }
  LowModes modes{read_holder(table), {}};
  for (int part = 0; part < parts_for(table.at("count").integer()); ++part) {
    modes.parts.push_back({name, 0, part});
  }
  return modes;
}

TaskKind eigenvalues_kind() {
  return {TaskKind::Section::measure,
          "eigenvalues",
          low_mode_keys({"quark", "operator"}),
          make_eigenvalues_task,
          {"directory", "held_by", "max_restarts", CheckpointPlan::key}};
}

}  // namespace modqcd
