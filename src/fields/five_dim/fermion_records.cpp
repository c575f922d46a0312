#include "fields/five_dim/fermion_records.hpp"

#include "fields/five_dim/fermion_view.hpp"
#include "fields/noise/philox.hpp"
#include "fields/parallel.hpp"
#include "fields/slab_ring.hpp"

namespace modqcd {
namespace {

/// Calls body(spinor, position, s) on every spinor of one parity of a column. With `Writes`, the
/// body sets the spinor instead of reading it.
template <SolverPrecision Precision, bool Writes, class Body>
struct SpinorVisit {
  using Lane = Format<Precision, 1>;

  FermionView<Lane> view;
  FermionIndexer<Lane> indexer;
  const std::int32_t* seats;
  const Coordinate* positions;
  int ls;
  Body body;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const int seat = seats[item / ls];
    const auto s = static_cast<int>(item % ls);
    const auto at = indexer.find(0, seat, s);
    if constexpr (Writes) {
      Spinor<typename Lane::Real> v;
      body(v, positions[seat], s);
      view.store(at.index, v, at.lane);
    } else {
      body(view.load(at.index, at.lane), positions[seat], s);
    }
  }
};

template <bool Writes, class Body>
void visit_spinors(const FermionBlock& column, const Body& body) {
  const FermionSpace& space = column.space();
  with_format(column.precision(), [&]<class F>(F) {
    using Visit = SpinorVisit<F::precision, Writes, Body>;
    using Lane = typename Visit::Lane;
    for (const Parity parity : space.parities()) {
      Kokkos::parallel_for("visit_spinors",
                           SiteRange(0, SiteIndex{space.board().seats()} * space.ls()),
                           Visit{FermionView<Lane>(column.on(parity)), FermionIndexer<Lane>(space),
                                 space.board().seats_in_order(parity),
                                 space.board().positions(parity), space.ls(), body});
    }
  });
}

/// Where a spinor starts among the numbers of a fermion on a box.
struct CanonicalOrder {
  Box box;  ///< counted from the corner of the local one
  int site_step;
  int ls;

  CanonicalOrder(const FermionSpace& space, const Box& whole)
      : box(whole), site_step(space.parities().size() == 1 ? 2 : 1), ls(space.ls()) {}

  KOKKOS_FORCEINLINE_FUNCTION SiteIndex operator()(Coordinate x, int s) const {
    for (int mu = 0; mu < dimensions; ++mu) x[mu] -= box.origin[mu];
    return (canonical_index(x, box.extents) / site_step * ls + s) * spin_colours;
  }
};

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION void assign(Complex<To>& to, const Complex<From>& from) {
  to = {static_cast<To>(from.re), static_cast<To>(from.im)};
}

template <class Real, bool IntoBlock>
struct CopyNumbers {
  CanonicalOrder order;
  Complex<Real>* numbers;

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(V&& v, const Coordinate& x, int s) const {
    Complex<Real>* const first = numbers + order(x, s);
    for (int k = 0; k < spin_colours; ++k) {
      if constexpr (IntoBlock) {
        assign(v[k], first[k]);
      } else {
        assign(first[k], v[k]);
      }
    }
  }
};

struct DrawNoise {
  CanonicalOrder order;
  Philox random;
  std::uint64_t stream;

  template <class V>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(V& v, const Coordinate& x, int s) const {
    const auto first = static_cast<std::uint64_t>(order(x, s));
    for (int k = 0; k < spin_colours; ++k) assign(v[k], random.z2({first + k, stream, 0, 0}));
  }
};

/// Copies the spinors of a column in half precision as they are stored.
template <bool IntoBlock>
struct CopyPacked {
  using Lane = Format<SolverPrecision::half, 1>;
  struct Packed {
    Lane::Word word[spin_colours];
    Lane::Real scale;
  };
  static_assert(sizeof(Packed) == packed_spinor_bytes);

  FermionView<Lane> view;
  FermionIndexer<Lane> indexer;
  const std::int32_t* seats;
  int ls;
  Packed* spinors;

  CopyPacked(const FermionBlock& column, const DeviceBuffer& buffer)
      : view(column),
        indexer(column.space()),
        seats(column.space().board().seats_in_order(column.parity())),
        ls(column.space().ls()),
        spinors(buffer.data<Packed>()) {}

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const auto at = indexer.find(0, seats[item / ls], static_cast<int>(item % ls));
    if constexpr (IntoBlock) {
      Lane::Encoded<spin_colours> encoded;
      copy_spinor(spinors[item], encoded);
      view.store_encoded(at.index, encoded, at.lane);
    } else {
      copy_spinor(view.fetch(at.index, at.lane), spinors[item]);
    }
  }

  template <class From, class To>
  KOKKOS_FORCEINLINE_FUNCTION static void copy_spinor(const From& from, To& to) {
    for (int k = 0; k < spin_colours; ++k) to.word[k] = from.word[k];
    to.scale = from.scale;
  }
};

void fill_buffer(const DeviceBuffer& buffer, const RecordParts<const std::byte>& parts) {
  Kokkos::fence();  // the column before may still be read from it
  if (!runs_on_gpu) return gather_parts(parts, buffer.data<std::byte>());
  upload_in_slabs(parts, [&](SiteIndex first, SiteIndex count, const std::byte* slab) {
    buffer.part(first * parts.bytes, count * parts.bytes).copy_from_host(slab);
  });
}

void empty_buffer(const DeviceBuffer& buffer, const RecordParts<std::byte>& parts) {
  Kokkos::fence();
  if (!runs_on_gpu) return scatter_parts(parts, buffer.data<std::byte>());
  download_in_slabs(parts, [&](SiteIndex first, SiteIndex count, std::byte* slab) {
    buffer.part(first * parts.bytes, count * parts.bytes).copy_to_host(slab);
  });
}

/// One column at a time passes through a buffer in the back end's memory, in canonical order and
/// with `share` bytes for each site. copy(column, buffer) empties or fills that.
template <bool IntoBlock, class Records, class Copy>
void transfer(Blocks blocks, Records& records, std::size_t share, const Copy& copy) {
  const SiteIndex sites = records.box().sites();
  auto* first = records.bytes().data();
  const DeviceBuffer on_device("a 5D fermion on its way", sites * share);
  for (const FermionBlock& block : blocks) {
    for (int column = 0; column < block.columns(); ++column, first += share) {
      if constexpr (IntoBlock) {
        fill_buffer(on_device, {first, sites, share, records.record_bytes()});
        copy(block.column(column), on_device);
      } else {
        copy(block.column(column), on_device);
        empty_buffer(on_device, {first, sites, share, records.record_bytes()});
      }
    }
  }
  Kokkos::fence();  // before the buffer is freed
}

template <class Real, bool IntoBlock, class Records>
void transfer_numbers(Blocks blocks, Records& records) {
  const FermionSpace& space = blocks.front().space();
  const CanonicalOrder order{space, {{}, records.box().extents}};
  transfer<IntoBlock>(blocks, records, space.numbers_per_site() * sizeof(Complex<Real>),
                      [&](const FermionBlock& column, const DeviceBuffer& buffer) {
                        visit_spinors<IntoBlock>(column, CopyNumbers<Real, IntoBlock>{
                                                             order, buffer.data<Complex<Real>>()});
                      });
}

template <bool IntoBlock, class Records>
void transfer_packed(Blocks blocks, Records& records) {
  const FermionSpace& space = blocks.front().space();
  const SiteRange spinors(0, SiteIndex{space.board().seats()} * space.ls());
  transfer<IntoBlock>(blocks, records, packed_spinor_bytes * space.ls() / 2,
                      [&](const FermionBlock& column, const DeviceBuffer& buffer) {
                        Kokkos::parallel_for("copy_packed", spinors,
                                             CopyPacked<IntoBlock>(column, buffer));
                      });
}

int numbers_in_a_record(Blocks blocks) {
  return columns_in(blocks) * blocks.front().space().numbers_per_site();
}

/// One lane of a block in double precision.
using Scalar = Format<SolverPrecision::full, 1>;

struct SliceTransfer {
  const Coordinate* positions;
  int column;
  int slices[2];  ///< by chirality
  ComplexDouble factors[2];
  FieldView four;
  FermionView<Scalar> five;
  FermionIndexer<Scalar> indexer;
  bool into_five;

  KOKKOS_FUNCTION void operator()(int seat) const {
    const SiteIndex x = four.site(positions[seat]);
    simd::unrolled<2>([&](auto chirality) MODQCD_INLINE {
      constexpr int first = decltype(chirality)::value * spin_colours / 2;
      const ComplexDouble factor = factors[chirality];
      const auto at = indexer.find(column, seat, slices[chirality]);
      auto v = five.load(at.index, at.lane);
      if (into_five) {
        simd::unrolled<spin_colours / 2>(
            [&](auto k) { v[first + k] += factor * four(x, first + k); });
        five.store(at.index, v, at.lane);
      } else {
        simd::unrolled<spin_colours / 2>(
            [&](auto k) { four(x, first + k) = factor * v[first + k]; });
      }
    });
  }
};

void transfer_slices(const SliceChoice& choice, const FermionField& four, const FermionBlock& five,
                     bool into_five) {
  const Checkerboard& board = five.space().board();
  for (const Parity parity : five.space().parities()) {
    Kokkos::parallel_for("slice_transfer", board.seats(),
                         SliceTransfer{board.positions(parity),
                                       choice.column,
                                       {choice.upper_slice, choice.lower_slice},
                                       {{choice.upper_factor.real(), choice.upper_factor.imag()},
                                        {choice.lower_factor.real(), choice.lower_factor.imag()}},
                                       view(four),
                                       FermionView<Scalar>(five.on(parity)),
                                       FermionIndexer<Scalar>(five.space()),
                                       into_five});
  }
}

}  // namespace

SiteRecords to_records(Blocks blocks, RecordPrecision precision) {
  SiteRecords records(blocks.front().space().lattice().local_box(),
                      record_bytes(numbers_in_a_record(blocks), precision));
  if (precision == RecordPrecision::single) {
    transfer_numbers<float, false>(blocks, records);
  } else {
    transfer_numbers<double, false>(blocks, records);
  }
  return records;
}

void copy_from_records(Blocks blocks, const SiteRecords& records) {
  const auto have = [&](RecordPrecision precision) {
    return records.box() == blocks.front().space().lattice().local_box() &&
           records.record_bytes() == record_bytes(numbers_in_a_record(blocks), precision);
  };
  if (have(RecordPrecision::single)) {
    transfer_numbers<float, true>(blocks, records);
  } else if (have(RecordPrecision::full)) {
    transfer_numbers<double, true>(blocks, records);
  } else {
    throw Error("these site records do not fit the fermions that they should fill");
  }
}

void copy_to_packed_records(Blocks blocks, SiteRecords& records) {
  transfer_packed<false>(blocks, records);
}

void copy_from_packed_records(Blocks blocks, const SiteRecords& records) {
  transfer_packed<true>(blocks, records);
}

void fill_with_noise(const FermionBlock& block, const CountedRandom& random,
                     std::uint64_t first_stream) {
  const Lattice& lattice = block.space().lattice();
  Box whole{lattice.local_box().origin, lattice.extents()};
  for (int& corner : whole.origin) corner = -corner;
  for (int column = 0; column < block.columns(); ++column) {
    visit_spinors<true>(block.column(column),
                        DrawNoise{{block.space(), whole}, {random.key()}, first_stream + column});
  }
}

void add_to_slices(const SliceChoice& choice, const FermionField& in, const FermionBlock& out) {
  transfer_slices(choice, in, out, true);
}

void copy_from_slices(const SliceChoice& choice, const FermionBlock& in, const FermionField& out) {
  transfer_slices(choice, out, in, false);
}

}  // namespace modqcd
