#include "measurements/gauge/links.hpp"

#include <complex>
#include <utility>

#include "fields/field_records.hpp"
#include "io/fields/field_checks.hpp"
#include "io/fields/gauge_file.hpp"
#include "io/fingerprint.hpp"
#include "measurements/gauge/chain_links.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

constexpr const char* gauge_task_name = "gauge";

io::GaugeConfiguration unit_configuration(const Lattice& lattice) {
  constexpr std::size_t matrix_entries = 9;
  constexpr std::size_t diagonal_stride = 4;
  SiteRecords links(lattice.local_box(), comm::RecordType::gauge().bytes());
  const auto entries = links.as<std::complex<double>>();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i] = i % matrix_entries % diagonal_stride == 0 ? 1 : 0;
  }
  return {.header = {}, .links = std::move(links), .plaquette = 1, .link_trace = 1};
}

io::GaugeConfiguration read_links(const Configuration& configuration, const Lattice& lattice) {
  const std::filesystem::path& file = configuration.gauge_file;
  if (file.empty()) return unit_configuration(lattice);
  if (configuration.trajectory == 0) return io::read_gauge_file(file, lattice);
  try {
    return read_chain_links(file, configuration.trajectory, lattice);
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) +
                     "; restore that file, or delete it and its results to have it made again");
  }
}

void record(const io::LinkAverages& averages, TaskContext& context) {
  context.record_whole("plaquette", {{}, std::vector{averages.plaquette}});
  context.record_whole("link_trace", {{}, std::vector{averages.link_trace}});
}

class GaugeTask : public Task {
 public:
  explicit GaugeTask(bool may_be_skipped) : may_be_skipped_(may_be_skipped) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::io,
            .outputs = {gauge_object()},
            .shares_outputs = true,
            .is_measurement = true,
            .may_be_skipped = may_be_skipped_,
            .working_bytes = [](SiteIndex sites) {
              return static_cast<std::size_t>(sites) * comm::RecordType::gauge().bytes();
            }};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override { return {}; }

  [[nodiscard]] std::filesystem::path file_read(const Configuration& configuration,
                                                int /*index*/) const override {
    return configuration.gauge_file;
  }

  void run(int /*index*/, TaskContext& context) const override {
    const Lattice& lattice = context.lattice();
    const std::filesystem::path& file = context.configuration().gauge_file;
    const io::GaugeConfiguration read = read_links(context.configuration(), lattice);
    record({read.plaquette, read.link_trace}, context);
    if (!file.empty()) context.record_checksum(io::links_checksum(read.links, lattice));
    if (context.is_wanted(0)) context.set_output(0, gauge_object().unpack(lattice, read.links));
  }

 private:
  bool may_be_skipped_;
};

class StoringGaugeTask : public GaugeTask {
 public:
  StoringGaugeTask(ObjectName fresh_links, io::WriteOptions options, bool may_be_skipped)
      : GaugeTask(may_be_skipped),
        fresh_links_(std::move(fresh_links)),
        options_(std::move(options)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration = GaugeTask::declare();
    declaration.file_bytes = [this](SiteIndex sites) {
      return sites * io::plan_field_file({2, 2, 2, 2}, options_).site_bytes();
    };
    return declaration;
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {fresh_links_};
  }

  void run(int index, TaskContext& context) const override {
    if (!context.has_input(0)) return GaugeTask::run(index, context);
    const auto& links = context.input<GaugeField>(0);
    const SiteRecords records = to_records(links);
    io::WriteOptions options = options_;
    options.metadata.sequence_number = context.configuration().trajectory;
    io::write_field_file(context.configuration().gauge_file, context.lattice(), records, options);
    record(io::link_averages(records, context.lattice()), context);
    context.record_checksum(io::links_checksum(records, context.lattice()));
    context.set_output(0, links);
  }

 private:
  ObjectName fresh_links_;
  io::WriteOptions options_;
};

}  // namespace

void add_storing_gauge_task(TaskGraph& tasks, const ObjectName& fresh_links,
                            const io::WriteOptions& options, bool may_be_skipped) {
  tasks.add(gauge_task_name,
            std::make_unique<StoringGaugeTask>(fresh_links, options, may_be_skipped));
}

void add_gauge_task(TaskGraph& tasks, bool may_be_skipped) {
  tasks.add(gauge_task_name, std::make_unique<GaugeTask>(may_be_skipped));
}

ObjectName gauge_links() {
  return {gauge_task_name};
}

}  // namespace modqcd
