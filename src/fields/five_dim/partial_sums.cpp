#include "fields/five_dim/partial_sums.hpp"

#include <algorithm>

#include "fields/back_end/queue_mark.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

struct RowSum {
  using value_type = double[];

  const double* values;
  unsigned value_count;  ///< in a row

  KOKKOS_INLINE_FUNCTION void operator()(std::size_t row, value_type sums) const {
    for (unsigned i = 0; i < value_count; ++i) sums[i] += values[row * value_count + i];
  }
};

/// A GPU writes to it directly, so Kokkos need not wait for a sum in order to copy it.
using Totals = Kokkos::View<double*, vendor::PinnedSpace>;

}  // namespace

struct PartialSums::State {
  DeviceBuffer rows;
  int columns = 0;
  Totals totals = allocate<Totals>("totals", max_batch);
  vendor::QueueMark added;
};

PartialSums::PartialSums() : state_(std::make_unique<State>()) {}
PartialSums::~PartialSums() = default;

double* PartialSums::room_for(int rows, int columns) {
  const std::size_t bytes = sizeof(double) * rows * columns;
  if (state_->rows.bytes() < bytes) state_->rows = {"partial sums", bytes};
  return state_->rows.data<double>();
}

void PartialSums::start_adding(int rows, int columns) {
  state_->columns = columns;
  Kokkos::parallel_reduce("sum_rows", rows,
                          RowSum{state_->rows.data<double>(), static_cast<unsigned>(columns)},
                          Totals(state_->totals.data(), columns));
  state_->added.set();
}

PerColumn PartialSums::totals() const {
  state_->added.wait();
  PerColumn totals{};
  std::copy_n(state_->totals.data(), state_->columns, totals.begin());
  return totals;
}

}  // namespace modqcd
