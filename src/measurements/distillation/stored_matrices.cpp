// Perambulators and meson elementals as results, for contractions outside the program.
#include <fmt/format.h>

#include "kernels/distillation/slice_vectors.hpp"
#include "measurements/correlators/correlator.hpp"
#include "measurements/distillation/perambulators.hpp"
#include "measurements/kinds.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

/// As [time from `first_slice`][row][column].
std::vector<std::complex<double>> row_by_row(const SliceMatrices& matrices, int slices,
                                             int first_slice) {
  std::vector<std::complex<double>> entries;
  entries.reserve(matrices.entries.size());
  for (int k = 0; k < slices; ++k) {
    for (int row = 0; row < matrices.rows; ++row) {
      for (int column = 0; column < matrices.columns; ++column) {
        entries.push_back(
            matrices.entries[matrices.index((first_slice + k) % slices, row, column)]);
      }
    }
  }
  return entries;
}

class StoredPerambulatorTask : public Task {
 public:
  StoredPerambulatorTask(const Parameter& table, TaskSetup& setup)
      : perambulators_(table.at("quark"), table.at("source"), setup) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    TaskDeclaration declaration = perambulators_.declaration(1);
    declaration.has_large_results = true;
    return declaration;
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int index) const override {
    return {perambulators_.matrices(index)};
  }

  void run(int index, TaskContext& context) const override {
    const int source_time = perambulators_.source().record_time(index, context);
    const int slices = context.lattice().extents()[time_direction];
    const auto n = static_cast<std::size_t>(perambulators_.source().vector_count());
    context.record("perambulator",
                   {{static_cast<std::size_t>(slices), 4, n, 4, n},
                    row_by_row(context.input<SliceMatrices>(0), slices, source_time),
                    correlator_attributes()});
  }

 private:
  Perambulators perambulators_;
};

/// A step for each momentum.
class ElementalsTask : public Task {
 public:
  ElementalsTask(const Parameter& table, TaskSetup& setup)
      : source_(DistillationSource::named_by(table.at("source"), setup)),
        momenta_(read_momenta(table)) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    return {.role = Role::contract,
            .steps = static_cast<int>(momenta_.size()),
            .is_measurement = true,
            .working_bytes = field_bytes(2 * FermionField::site_components + 1),
            .has_large_results = true};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {source_.vectors()};
  }

  [[nodiscard]] std::string identity(int index) const override {
    return fmt::to_string(fmt::join(momenta_[index], " "));
  }

  void run(int index, TaskContext& context) const override {
    const Momentum& momentum = momenta_[index];
    const int slices = context.lattice().extents()[time_direction];
    const auto n = static_cast<std::size_t>(source_.vector_count());
    auto attributes = correlator_attributes();
    attributes["time_origin"] = "lattice";
    context.record("elementals",
                   {{static_cast<std::size_t>(slices), n, n},
                    row_by_row(elementals(context.input<SliceVectors>(0), momentum), slices, 0),
                    attributes});
    context.record("momenta", {{momentum.size()},
                               std::vector<std::int64_t>(momentum.begin(), momentum.end())});
  }

 private:
  const DistillationSource& source_;
  std::vector<Momentum> momenta_;
};

}  // namespace

TaskKind built_in::perambulator_kind() {
  return {TaskKind::Section::measure,
          "perambulator",
          {"source", "quark"},
          make_task<StoredPerambulatorTask>};
}

TaskKind built_in::elementals_kind() {
  return {TaskKind::Section::measure,
          "elementals",
          {"source", "momenta"},
          make_task<ElementalsTask>,
          {"momenta"}};
}

}  // namespace modqcd
