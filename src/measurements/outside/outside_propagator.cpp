#include "measurements/outside/outside_propagator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "fields/columns.hpp"
#include "measurements/gauge/links.hpp"
#include "measurements/outside/outside_groups.hpp"
#include "tasks/field_objects.hpp"

namespace modqcd {
namespace {

class OutsidePropagatorTask : public Task {
 public:
  OutsidePropagatorTask(const Parameter& table, const Quark& quark, std::string source_name,
                        const SourceTask& source, TaskSetup& setup)
      : outside_(setup.outside),
        colour_(outside_.read_colour(table.at("group"))),
        quark_(quark.name),
        identity_(table.canonical({"group"})),
        source_name_(std::move(source_name)),
        source_(source) {
    if (const Parameter* text = table.find("metadata"))
      metadata_ = metadata_line("metadata", text->text());
  }

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::solve,
            .steps = source_.count(),
            .outputs = {propagator_object()},
            .working_bytes =
                [](SiteIndex sites) {
                  return sites * (comm::RecordType::gauge().bytes() +
                                  2 * comm::RecordType::propagator().bytes());
                },
            .counted_as = "propagators"};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {gauge_links(), {source_task_name(source_name_), index}};
  }

  void run(int index, TaskContext& context) const override {
    const Configuration& configuration = context.configuration();
    const comm::GroupIndex partner = outside_.partner(colour_);
    comm::FieldDescription request = describe_propagator(configuration, quark_, source_name_, index,
                                                         source_.origin(configuration, index));
    request.metadata += metadata_;
    outside_.send({partner}, {configuration.name, comm::RecordType::gauge(), request.metadata},
                  context.input<GaugeField>(links_input), context);
    outside_.send({partner}, request,
                  from_columns(context.lattice(), context.input<QuarkSource>(source_input).fill),
                  context);

    const SiteRecords answer = outside_.receive(partner, request.name, request.type, context);
    const bool is_finite =
        std::ranges::all_of(answer.as<double>(), [](double x) { return std::isfinite(x); });
    if (context.lattice().communicator.any(!is_finite)) {
      throw Error(fmt::format("\"{}\" from group {} has numbers that are not finite", request.name,
                              colour_));
    }
    context.set_output(0, propagator_object().unpack(context.lattice(), answer));
    context.report_progress(
        fmt::format("{} from {}[{}], by group {}", quark_, source_name_, index, colour_));
  }

  [[nodiscard]] std::string identity(int /*index*/) const override { return quark_ + identity_; }

 private:
  enum Input { links_input, source_input };

  OutsideGroups& outside_;
  int colour_;
  std::string quark_;
  std::string identity_;
  std::string source_name_;
  const SourceTask& source_;
  std::string metadata_;
};

}  // namespace

std::unique_ptr<Task> make_outside_propagator_task(const Parameter& table, const Quark& quark,
                                                   const std::string& source_name,
                                                   const SourceTask& source, TaskSetup& setup) {
  return std::make_unique<OutsidePropagatorTask>(table, quark, source_name, source, setup);
}

}  // namespace modqcd
