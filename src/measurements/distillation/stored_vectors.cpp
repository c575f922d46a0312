// The Laplacian's eigenvectors as results, for operators that the program does not make.
#include <cstring>
#include <span>

#include "comm/files/slabs.hpp"
#include "fields/field_records.hpp"
#include "kernels/distillation/slice_vectors.hpp"
#include "measurements/distillation/distillation_source.hpp"
#include "measurements/kinds.hpp"
#include "tasks/field_objects.hpp"
#include "tasks/task_context.hpp"

namespace modqcd {
namespace {

using Numbers = std::vector<std::complex<double>>;

constexpr std::size_t colour_count = 3;
constexpr std::size_t site_bytes = colour_count * sizeof(Numbers::value_type);

/// One vector of every slice, as [site of this rank][colour].
SiteRecords own_part(const SliceVectors& vectors, int vector) {
  const FermionField bunch(vectors.lattice());
  vectors.load(vector / SliceVectors::bunch_size, bunch);
  const SiteRecords all_four = to_records(bunch);
  const std::size_t offset = vector % SliceVectors::bunch_size * site_bytes;
  SiteRecords own(all_four.box(), site_bytes);
  for (SiteIndex site = 0; site < own.box().sites(); ++site) {
    std::memcpy(&own.bytes()[site * site_bytes],
                &all_four.bytes()[site * all_four.record_bytes() + offset], site_bytes);
  }
  return own;
}

/// As [site][colour] on the leader, and nothing elsewhere. Collective.
Numbers gathered(const SiteRecords& own, const Lattice& lattice) {
  const comm::Communicator& ranks = lattice.communicator;
  Numbers all(ranks.is_leader() ? colour_count * volume(lattice.extents()) : 0);
  const auto take = [&](const comm::Run& sites, std::span<const std::byte> records) {
    std::memcpy(&all[colour_count * sites.first], records.data(), records.size());
  };
  comm::gather_slabs(ranks, lattice.decomposition, site_bytes, own.bytes(), take,
                     {.through_leader = true});
  return all;
}

/// A step for each vector, so that the leader holds one at a time.
class StoredVectorsTask : public Task {
 public:
  StoredVectorsTask(const Parameter& table, TaskSetup& setup)
      : source_(DistillationSource::named_by(table.at("source"), setup)), lattice_(setup.lattice) {}

  [[nodiscard]] TaskDeclaration declare() const override {
    const auto working_bytes = [this](SiteIndex sites) {
      return field_bytes(FermionField::site_components)(sites) + site_bytes * volume(lattice_);
    };
    return {.role = Role::contract,
            .steps = source_.vector_count(),
            .is_measurement = true,
            .working_bytes = working_bytes,
            .has_large_results = true,
            .mobility = Mobility::always};
  }

  [[nodiscard]] std::vector<ObjectName> inputs(int /*index*/) const override {
    return {source_.vectors()};
  }

  void run(int index, TaskContext& context) const override {
    std::vector<std::size_t> shape(lattice_.rbegin(), lattice_.rend());
    shape.push_back(colour_count);
    const SiteRecords own = own_part(context.input<SliceVectors>(0), index);
    context.record("vectors", {shape, gathered(own, context.lattice())});
  }

 private:
  const DistillationSource& source_;
  Coordinate lattice_;
};

}  // namespace

TaskKind built_in::laplacian_vectors_kind() {
  return {
      TaskKind::Section::measure, "laplacian_vectors", {"source"}, make_task<StoredVectorsTask>};
}

}  // namespace modqcd
