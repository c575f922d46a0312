#include "measurements/distillation/perambulators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernels/distillation/slice_vectors.hpp"
#include "measurements/gauge/smeared_links.hpp"
#include "measurements/quarks/solve_task.hpp"
#include "measurements/quarks/twist.hpp"
#include "tasks/task_context.hpp"
#include "tasks/whole_objects.hpp"

namespace modqcd {
namespace {

constexpr int spin_count = 4;

/// Each solution is projected as it comes, so none is kept.
class PerambulatorTask : public SolveTask {
 public:
  PerambulatorTask(const Quark& quark, const Parameter& source, std::optional<Deflation> deflation,
                   ObjectType type, TaskSetup& setup)
      : SolveTask(quark, operator_links(quark.links, setup.tasks), source.text(),
                  DistillationSource::named_by(source, setup).count(), std::move(deflation)),
        vectors_(DistillationSource::named_by(source, setup).vectors()),
        type_(std::move(type)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration = SolveTask::declare();
    declaration.outputs = {type_};
    declaration.counted_as = "perambulators";
    return declaration;
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    std::vector<ObjectName> names = SolveTask::inputs(index);
    names.push_back(vectors_);
    return names;
  }

  void run(int index, TaskContext& context) const override {
    const auto& vectors = context.input<SliceVectors>(static_cast<int>(inputs(index).size()) - 1);
    const int slices = context.lattice().extents()[time_direction];
    const int size = spin_count * vectors.count();
    SliceMatrices perambulator(slices, size, size);

    SolveRequest request;
    request.columns = size;
    request.make_source = context.input<QuarkSource>(source_input).fill;
    request.take_quark = [&](int column, const FermionField& field) {
      spread_twist(quark(), field);
      const SliceMatrices by_spin = overlaps(vectors, field);
      for (int t = 0; t < slices; ++t) {
        std::copy_n(&by_spin.entries[by_spin.index(t)], size,
                    &perambulator.entries[perambulator.index(t, 0, column)]);
      }
    };
    solve(request, index, context);
    context.set_output(0, std::move(perambulator));
  }

 private:
  ObjectName vectors_;
  ObjectType type_;
};

}  // namespace

Perambulators::Perambulators(const Parameter& quark, const Parameter& source, TaskSetup& setup)
    : source_(DistillationSource::named_by(source, setup)),
      type_(slice_matrices_object("perambulator", setup.lattice[time_direction],
                                  spin_count * source_.vector_count(),
                                  spin_count * source_.vector_count())) {
  const Parameter& table = quark_to_solve(quark, setup);
  Quark solved = read_quark(table, setup.job);
  if (!solved.is_solved_here) {
    quark.refuse("names a quark that this job does not solve, but distillation has to solve it");
  }
  loosen_if_sloppy(solved, setup);
  task_ = fmt::format("perambulator/{}/{}", solved.name, source.text());
  if (setup.tasks.find(task_)) return;
  auto task = std::make_unique<PerambulatorTask>(
      solved, source, Deflation::without_guesses(iterated_quark(table, setup.job), setup), type_,
      setup);
  setup.tasks.add(task_, std::move(task), identity_of_solves(solved));
}

TaskDeclaration Perambulators::declaration(int copies) const {
  return {.role = Role::contract,
          .steps = source_.count(),
          .is_measurement = true,
          .working_bytes = [bytes = copies * type_.whole->most_bytes](SiteIndex /*sites*/) {
            return bytes;
          }};
}

}  // namespace modqcd
