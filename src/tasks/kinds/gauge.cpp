#include "tasks/kinds/gauge.hpp"

#include <complex>

#include "io/gauge_file.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

constexpr const char* task_name = "gauge";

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

  void run(int /*index*/, TaskContext& context) const override {
    const Lattice& lattice = context.lattice();
    const std::filesystem::path& file = context.configuration().gauge_file;
    const io::GaugeConfiguration read =
        file.empty() ? unit_configuration(lattice) : io::read_gauge_file(file, lattice);
    context.record_whole("plaquette", {{}, std::vector{read.plaquette}});
    context.record_whole("link_trace", {{}, std::vector{read.link_trace}});
    if (context.is_wanted(0)) context.set_output(0, gauge_object().unpack(lattice, read.links));
  }

 private:
  bool may_be_skipped_;
};

}  // namespace

void add_gauge_task(TaskGraph& tasks, bool may_be_skipped) {
  tasks.add(task_name, std::make_unique<GaugeTask>(may_be_skipped));
}

ObjectName gauge_links() {
  return {task_name};
}

}  // namespace modqcd
