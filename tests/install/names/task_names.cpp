// Tasks, their parameters, and the built-in ones to build on. See checks.hpp.

#include <modqcd/task/task.hpp>

#include "install/names/checks.hpp"

using namespace modqcd;

// command line
GIVES((app::run_command_line(an<int>(), an<const char* const*>(), an<TaskRegistry>())), int);

// ensemble
MEMBERS(Configuration, .name = an<std::string>(), .gauge_file = an<std::filesystem::path>(),
        .random_key = an<std::string>(), .chain = an<int>(), .trajectory = an<int>());
MEMBERS(Configuration, an<std::string>(), an<std::filesystem::path>(), an<std::string>(), an<int>(),
        an<int>());
MEMBERS(Ensemble, .lattice = an<Coordinate>(), .configurations = an<std::vector<Configuration>>(),
        .chains = an<int>());
MEMBERS(Ensemble, an<Coordinate>(), an<std::vector<Configuration>>(), an<int>());

// field objects
GIVES((gauge_object()), ObjectType);
GIVES((propagator_object()), ObjectType);
GIVES((fermion_object()), ObjectType);
GIVES((rotation_object()), ObjectType);
GIVES((field_bytes(an<int>())), std::function<std::size_t(SiteIndex)>);

// averaging
GIVES((with_averaging(an<TaskKind>())), TaskKind);

// built in
GIVES((point_source_kind()), TaskKind);
GIVES((wall_source_kind()), TaskKind);
GIVES((z2_wall_source_kind()), TaskKind);
GIVES((z2_volume_source_kind()), TaskKind);
GIVES((sequential_source_kind()), TaskKind);
GIVES((meson_kind()), TaskKind);
GIVES((baryon_kind()), TaskKind);
GIVES((three_point_kind()), TaskKind);
GIVES((loop_kind()), TaskKind);
GIVES((two_pion_kind()), TaskKind);
GIVES((ward_kind()), TaskKind);
GIVES((eigenvalues_kind()), TaskKind);
GIVES((flow_kind()), TaskKind);
GIVES((store_kind()), TaskKind);
GIVES((send_kind()), TaskKind);
GIVES((built_in_tasks()), TaskRegistry);

// correlator
GIVES((read_momenta(an<Parameter>())), std::vector<Momentum>);
GIVES((read_momentum(an<Parameter>())), Momentum);
GIVES((read_gamma(an<Parameter>())), Gamma);
GIVES((momentum_labels(an<std::vector<Momentum>>())), Dataset);
GIVES((correlator_attributes()), std::map<std::string, Dataset::Attribute>);
GIVES((correlator_attributes(an<int>())), std::map<std::string, Dataset::Attribute>);
GIVES((Insertions(an<Parameter>())), Insertions);
GIVES((an<const Insertions>().record(an<PropagatorField>(), an<PropagatorField>(), an<Coordinate>(),
                                     a_variable<TaskContext>())),
      void);

// gauge
static_assert(std::is_class_v<io::WriteOptions>);
GIVES((add_gauge_task(a_variable<TaskGraph>(), an<bool>())), void);
GIVES((add_storing_gauge_task(a_variable<TaskGraph>(), an<ObjectName>(), an<io::WriteOptions>(),
                              an<bool>())),
      void);
GIVES((gauge_links()), ObjectName);

// positions
GIVES((Positions::of_points(an<Parameter>(), an<TaskSetup>())), Positions);
GIVES((Positions::of_slices(an<Parameter>(), an<TaskSetup>())), Positions);
GIVES((an<const Positions>().count()), int);
GIVES((an<const Positions>().at(an<Configuration>(), an<int>())), Coordinate);
GIVES((an<const Positions>().identity(an<int>())), std::string);

// propagator
GIVES((Propagators(an<Parameter>(), an<Parameter>(), a_variable<TaskSetup>())), Propagators);
GIVES((an<const Propagators>().quark()), const Quark&);
GIVES((an<const Propagators>().source()), const SourceTask&);
GIVES((an<const Propagators>().field(an<int>())), ObjectName);
GIVES((an<const Propagators>().ward_sums(an<int>())), ObjectName);
MEMBERS(SolveOutputs, .field = an<ObjectName>(), .ward_sums = an<ObjectName>());
MEMBERS(SolveOutputs, an<ObjectName>(), an<ObjectName>());
GIVES((add_solve(an<std::string>(), an<Quark>(), an<ObjectName>(), an<ObjectName>(),
                 an<std::string>(), a_variable<TaskGraph>())),
      SolveOutputs);

// quark lines
GIVES((read_quark_lines(an<Parameter>(), an<std::size_t>(), a_variable<TaskSetup>())),
      std::vector<Propagators>);
GIVES((SinkQuarks::keys_and(an<Names>())), Names);
GIVES((SinkQuarks(an<Parameter>(), an<std::size_t>(), a_variable<TaskSetup>())), SinkQuarks);
GIVES((an<const SinkQuarks>().lines()), const std::vector<Propagators>&);
GIVES((an<const SinkQuarks>().source()), const SourceTask&);
GIVES((an<const SinkQuarks>().is_wall()), bool);
GIVES((an<const SinkQuarks>().declaration()), TaskDeclaration);
GIVES((an<const SinkQuarks>().inputs(an<int>())), std::vector<ObjectName>);
GIVES((an<const SinkQuarks>().field(an<int>(), an<TaskContext>())), PropagatorField);
GIVES((an<const SinkQuarks>().field(an<int>(), an<TaskContext>(), an<Momentum>(),
                                    an<Coordinate>())),
      PropagatorField);

// source
GIVES((most_source_steps), int);
MEMBERS(QuarkSource, .fill = an<std::function<void(int, const FermionField&)>>());
MEMBERS(QuarkSource, an<std::function<void(int, const FermionField&)>>());
static_assert(std::derived_from<SourceTask, Task>);
GIVES((an<const SourceTask>().count()), int);
GIVES((an<const SourceTask>().origin(an<Configuration>(), an<int>())), Coordinate);
GIVES((an<const SourceTask>().points(an<Coordinate>())), std::optional<SiteIndex>);
GIVES((an<const SourceTask>().from_sloppy_solves(an<Parameter>(), a_variable<TaskSetup>())),
      std::unique_ptr<SourceTask>);
GIVES((an<const SourceTask>().declare()), TaskDeclaration);
GIVES((an<const SourceTask>().record_origin(an<int>(), a_variable<TaskContext>())), Coordinate);
GIVES((source_task_name(an<std::string>())), std::string);
GIVES((find_source(an<Parameter>(), an<TaskSetup>())), const SourceTask&);
GIVES((source_name(an<Parameter>(), an<TaskSetup>())), std::string);
GIVES((random_label(an<std::string_view>(), an<std::string>(), an<Configuration>())), std::string);

// parameter
static_assert(std::is_same_v<Names, std::vector<std::string_view>>);
MEMBERS(Parameter::List, .items = an<std::vector<Parameter>>());
MEMBERS(Parameter::List, an<std::vector<Parameter>>());
MEMBERS(Parameter::Table, .entries = an<std::vector<Parameter>>());
MEMBERS(Parameter::Table, an<std::vector<Parameter>>());
static_assert(std::is_same_v<Parameter::Value, std::variant<bool, std::int64_t, double, std::string,
                                                            Parameter::List, Parameter::Table>>);
MEMBERS(Parameter::Place, .key = an<std::string>(), .path = an<std::string>(),
        .origin = an<std::string>());
MEMBERS(Parameter::Place, an<std::string>(), an<std::string>(), an<std::string>());
GIVES((Parameter(an<Parameter::Place>(), an<Parameter::Value>())), Parameter);
GIVES((Parameter(an<Parameter::Place>(), an<Parameter::Value>(), an<std::optional<std::string>>())),
      Parameter);
GIVES((an<const Parameter>().key()), const std::string&);
GIVES((an<const Parameter>().path()), const std::string&);
GIVES((an<const Parameter>().is_text()), bool);
GIVES((an<const Parameter>().is_list()), bool);
GIVES((an<const Parameter>().is_table()), bool);
GIVES((an<const Parameter>().boolean()), bool);
GIVES((an<const Parameter>().integer()), int);
GIVES((an<const Parameter>().integer(an<int>(), an<int>())), int);
GIVES((an<const Parameter>().real()), double);
GIVES((an<const Parameter>().positive_real()), double);
GIVES((an<const Parameter>().text()), const std::string&);
GIVES((an<const Parameter>().choice(an<Names>())), std::size_t);
GIVES((an<const Parameter>().coordinate()), Coordinate);
GIVES((an<const Parameter>().items()), const std::vector<Parameter>&);
GIVES((an<const Parameter>().items(an<std::size_t>())), const std::vector<Parameter>&);
GIVES((an<const Parameter>().entries()), const std::vector<Parameter>&);
GIVES((an<const Parameter>().at(an<std::string_view>())), const Parameter&);
GIVES((an<const Parameter>().find(an<std::string_view>())), const Parameter*);
GIVES((an<const Parameter>().allow_only(an<Names>())), void);
GIVES((an<const Parameter>().unread()), std::vector<const Parameter*>);
GIVES((an<const Parameter>().canonical()), std::string);
GIVES((an<const Parameter>().canonical(an<Names>())), std::string);
GIVES((a_variable<Parameter>().set(an<Parameter>())), Parameter&);
GIVES((a_variable<Parameter>().find_to_change(an<std::string_view>())), Parameter*);
GIVES((an<const Parameter>().describe(an<std::string_view>())), std::string);
GIVES((an<const Parameter>().refuse(an<std::string_view>())), void);

// quark
MEMBERS(SolverTable, .settings = an<SolverSettings>(), .skips_failures = an<bool>());
MEMBERS(SolverTable, an<SolverSettings>(), an<bool>());
GIVES((an<const Quark>().boundary_sign(an<int>())), int);
MEMBERS(Quark, .name = an<std::string>(), .action = an<QuarkAction>(), .solver = an<SolverTable>(),
        .identity = an<std::string>(), .is_solved_here = an<bool>(),
        .twist = an<std::array<double, dimensions>>());
MEMBERS(Quark, an<std::string>(), an<QuarkAction>(), an<SolverTable>(), an<std::string>(),
        an<bool>(), an<std::array<double, dimensions>>());
GIVES((read_common_solver(an<Parameter>())), SolverTable);
GIVES((read_quark(an<Parameter>(), an<Parameter>())), Quark);
GIVES((table_named_by(an<Parameter>(), an<Parameter>(), an<std::string_view>())), const Parameter&);

// registry
static_assert(std::is_class_v<OutsideGroups>);
MEMBERS(TaskSetup, .job = an<Parameter>(), .lattice = an<Coordinate>(),
        .tasks = a_variable<TaskGraph>(), .notes = a_variable<std::vector<std::string>>(),
        .ensemble = an<Ensemble>(), .directory = an<std::filesystem::path>(),
        .outside = a_variable<OutsideGroups>(), .sloppy_tolerance = an<std::optional<double>>());
MEMBERS(TaskSetup, an<Parameter>(), an<Coordinate>(), a_variable<TaskGraph>(),
        a_variable<std::vector<std::string>>(), an<Ensemble>(), an<std::filesystem::path>(),
        a_variable<OutsideGroups>(), an<std::optional<double>>());
GIVES((std::array{TaskKind::Section::source, TaskKind::Section::measure}[0]), TaskKind::Section);
MEMBERS(TaskKind, .section = an<TaskKind::Section>(), .type = an<std::string>(),
        .keys = an<Names>(),
        .make = an<std::function<std::unique_ptr<Task>(const Parameter&, TaskSetup&)>>(),
        .growing_keys = an<Names>());
MEMBERS(TaskKind, an<TaskKind::Section>(), an<std::string>(), an<Names>(),
        an<std::function<std::unique_ptr<Task>(const Parameter&, TaskSetup&)>>(), an<Names>());
GIVES((a_variable<TaskRegistry>().add(an<TaskKind>())), void);
GIVES((an<const TaskRegistry>().add_task(an<std::string>(), an<TaskKind::Section>(),
                                         an<Parameter>(), a_variable<TaskSetup>())),
      void);

// role
GIVES((std::array{Role::io, Role::contract, Role::solve, Role::hmc}[0]), Role);
GIVES((all_roles.at(3)), Role);
GIVES((name_of(an<Role>())), std::string_view);
static_assert(std::is_same_v<Roles, PerRole<bool>>);
GIVES((does_heavy_work(an<Roles>())), bool);

// step results
MEMBERS(StepResults, .rows = an<Datasets>(), .labels = an<Datasets>());
MEMBERS(StepResults, an<Datasets>(), an<Datasets>());
GIVES((append_results(an<StepResults>(), a_variable<Datasets>())), void);

// task
static_assert(std::is_class_v<Lattice>);
static_assert(std::is_class_v<TaskContext>);
MEMBERS(ObjectType, .name = an<std::string>(), .record = an<comm::RecordType>(),
        .pack = an<std::function<SiteRecords(const std::any&)>>(),
        .unpack = an<std::function<std::any(const Lattice&, const SiteRecords&)>>());
MEMBERS(ObjectType, an<std::string>(), an<comm::RecordType>(),
        an<std::function<SiteRecords(const std::any&)>>(),
        an<std::function<std::any(const Lattice&, const SiteRecords&)>>());
MEMBERS(ObjectName, .task = an<std::string>(), .index = an<int>(), .output = an<int>());
MEMBERS(ObjectName, an<std::string>(), an<int>(), an<int>());
MEMBERS(TaskDeclaration, .role = an<std::optional<Role>>(), .steps = an<int>(),
        .outputs = an<std::vector<ObjectType>>(), .shares_outputs = an<bool>(),
        .is_measurement = an<bool>(), .is_resumable = an<bool>(), .may_be_skipped = an<bool>(),
        .working_bytes = an<std::function<std::size_t(SiteIndex)>>(),
        .counted_as = an<std::string>());
MEMBERS(TaskDeclaration, an<std::optional<Role>>(), an<int>(), an<std::vector<ObjectType>>(),
        an<bool>(), an<bool>(), an<bool>(), an<bool>(), an<std::function<std::size_t(SiteIndex)>>(),
        an<std::string>());
GIVES((an<const Task>().declare()), TaskDeclaration);
GIVES((an<const Task>().inputs(an<int>())), std::vector<ObjectName>);
GIVES((an<const Task>().run(an<int>(), a_variable<TaskContext>())), void);
GIVES((an<const Task>().identity(an<int>())), std::string);
GIVES((an<const Task>().renumber(an<int>(), a_variable<StepResults>())), void);
GIVES((an<const Task>().complete(an<std::string>(), a_variable<Datasets>())), void);

// task context
MEMBERS(TaskContext::Given, .task = an<std::string>(), .lattice = an<Lattice>(),
        .configuration = an<Configuration>(), .inputs = an<std::vector<const std::any*>>(),
        .wanted_outputs = an<std::vector<bool>>(), .should_stop = an<std::function<bool()>>(),
        .kept = an<std::any*>());
MEMBERS(TaskContext::Given, an<std::string>(), an<Lattice>(), an<Configuration>(),
        an<std::vector<const std::any*>>(), an<std::vector<bool>>(), an<std::function<bool()>>(),
        an<std::any*>());
MEMBERS(TaskContext::Left, .outputs = an<std::vector<std::any>>(), .results = an<StepResults>(),
        .progress = an<std::string>());
MEMBERS(TaskContext::Left, an<std::vector<std::any>>(), an<StepResults>(), an<std::string>());
GIVES((TaskContext(an<TaskContext::Given>(), a_variable<TaskContext::Left>())), TaskContext);
GIVES((an<const TaskContext>().lattice()), const Lattice&);
GIVES((an<const TaskContext>().configuration()), const Configuration&);
GIVES((an<const TaskContext>().has_input(an<int>())), bool);
GIVES((an<const TaskContext>().is_wanted(an<int>())), bool);
GIVES((a_variable<TaskContext>().set_output(an<int>(), an<std::any>())), void);
GIVES((a_variable<TaskContext>().record(an<std::string>(), an<Dataset>())), void);
GIVES((a_variable<TaskContext>().record_whole(an<std::string>(), an<Dataset>())), void);
GIVES((a_variable<TaskContext>().append_rows(an<std::string>(), an<Dataset>())), void);
GIVES((an<const TaskContext>().stop_if_asked()), void);
GIVES((an<const TaskContext>().should_stop()), bool);
GIVES((a_variable<TaskContext>().report_progress(an<std::string>())), void);

// task graph
MEMBERS(TaskGraph::Entry, .name = an<std::string>(), .task = an<std::unique_ptr<const Task>>(),
        .declaration = an<TaskDeclaration>(), .parameters = an<std::string>());
MEMBERS(TaskGraph::Entry, an<std::string>(), an<std::unique_ptr<const Task>>(),
        an<TaskDeclaration>(), an<std::string>());
GIVES((a_variable<TaskGraph>().add(an<std::string>(), an<std::unique_ptr<const Task>>())), void);
GIVES((a_variable<TaskGraph>().add(an<std::string>(), an<std::unique_ptr<const Task>>(),
                                   an<std::string>())),
      void);
GIVES((an<const TaskGraph>().find(an<std::string>())), std::optional<int>);
GIVES((an<const TaskGraph>().size()), int);
GIVES((an<const TaskGraph>().operator[](an<int>())), const TaskGraph::Entry&);

// templates
GIVES((a_variable<PerRole<int>>()[Role::hmc]), int&);
GIVES((an<const PerRole<int>>()[Role::hmc]), const int&);
GIVES((an<const TaskContext>().input<int>(0)), const int&);
GIVES((a_variable<TaskContext>().kept<int>()), int&);

// An override must match exactly, and a new pure virtual function would make these abstract.
struct LeastTask : Task {
  LeastTask(const Parameter& table, TaskSetup& setup);
  [[nodiscard]] TaskDeclaration declare() const override;
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override;
  void run(int index, TaskContext& context) const override;
};
struct LeastSource : SourceTask {
  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override;
  void run(int index, TaskContext& context) const override;
  [[nodiscard]] int count() const override;
  [[nodiscard]] Coordinate origin(const Configuration& configuration, int index) const override;
};
struct FullSource : LeastSource {
  [[nodiscard]] TaskDeclaration declare() const override;
  [[nodiscard]] std::string identity(int index) const override;
  void renumber(int index, StepResults& results) const override;
  void complete(const std::string& name, Datasets& file) const override;
  [[nodiscard]] std::optional<SiteIndex> points(const Coordinate& lattice) const override;
  [[nodiscard]] std::unique_ptr<SourceTask> from_sloppy_solves(const Parameter& table,
                                                               TaskSetup& setup) const override;
};
static_assert(!std::is_abstract_v<LeastTask> && !std::is_abstract_v<LeastSource>);
GIVES((&make_task<LeastTask>), decltype(TaskKind::make));
