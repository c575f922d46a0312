#include "fields/site_copy.hpp"

#include <type_traits>

#include "fields/back_end/gpu_vendor.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

template <class Space>
using Bytes = Kokkos::View<std::byte*, Space>;

/// Kept from call to call, because pinning memory takes longer than filling it.
template <class Space>
std::byte* scratch(std::size_t bytes) {
  static Bytes<Space> memory;
  if (memory.size() < bytes) {
    if (memory.size() == 0) Kokkos::push_finalize_hook([] { memory = {}; });
    memory = {};
    memory = allocate<Bytes<Space>>("a staging buffer", bytes);
  }
  return memory.data();
}

template <class ToSpace, class FromSpace>
void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  Kokkos::deep_copy(Bytes<ToSpace>(to, bytes),
                    Kokkos::View<const std::byte*, FromSpace>(from, bytes));
}

/// Reads the records if Number is const, and writes them otherwise.
template <class Number>
struct CopySites {
  /// Threads that share a site, so that a GPU uses whole cache sectors on both sides.
  static constexpr int lanes = runs_on_gpu ? 4 : 1;

  FieldView field;
  SiteRun run;
  Number* records;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const SiteIndex number = item / lanes;
    Coordinate x = canonical_coordinate(run.first + number, run.region.extents);
    for (int mu = 0; mu < dimensions; ++mu) x[mu] += run.region.origin[mu];
    const SiteIndex site = field.site(x);
    const int components = field.values.extent_int(1);
    Number* record = records + number * components;
    for (int i = static_cast<int>(item % lanes); i < components; i += lanes) {
      if constexpr (std::is_const_v<Number>) {
        field(site, i) = {record[i].re, record[i].im};
      } else {
        using Real = decltype(Number::re);
        const ComplexDouble value = field(site, i);
        record[i] = {static_cast<Real>(value.re), static_cast<Real>(value.im)};
      }
    }
  }
};

template <class Real, class Byte>
void launch(const Field& field, const SiteRun& run, Byte* records) {
  using Number = std::conditional_t<std::is_const_v<Byte>, const Complex<Real>, Complex<Real>>;
  Kokkos::parallel_for("copy_sites", SiteRange(0, run.count * CopySites<Number>::lanes),
                       CopySites<Number>{view(field), run, reinterpret_cast<Number*>(records)});
}

/// `records` is in the back end's memory.
template <class Byte>
void copy_sites(const Field& field, const SiteRun& run, Byte* records) {
  if (run.precision == RecordPrecision::single) {
    launch<float>(field, run, records);
  } else {
    launch<double>(field, run, records);
  }
  Kokkos::fence();
}

}  // namespace

std::span<std::byte> staging_memory(std::size_t bytes) {
  return {scratch<vendor::PinnedSpace>(bytes), bytes};
}

void copy_out(const Field& field, const SiteRun& run, std::byte* records) {
  if constexpr (runs_on_gpu) {
    const std::size_t bytes = run.count * record_bytes(field.components(), run.precision);
    std::byte* on_device = scratch<MemorySpace>(bytes);
    copy_sites(field, run, on_device);
    copy_bytes<Kokkos::HostSpace, MemorySpace>(records, on_device, bytes);
  } else {
    copy_sites(field, run, records);
  }
}

void copy_in(const Field& field, const SiteRun& run, const std::byte* records) {
  if constexpr (runs_on_gpu) {
    const std::size_t bytes = run.count * record_bytes(field.components(), run.precision);
    std::byte* on_device = scratch<MemorySpace>(bytes);
    copy_bytes<MemorySpace, Kokkos::HostSpace>(on_device, records, bytes);
    records = on_device;
  }
  copy_sites(field, run, records);
}

}  // namespace modqcd
