// The ways into and out of blocks of fermions. None of these calls is collective.
#pragma once

#include <complex>
#include <cstdint>

#include "fields/field_records.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "fields/noise/counted_random.hpp"

namespace modqcd {

/// A fermion's numbers are [site][slice][spin][colour], with its sites in canonical order. Each
/// site's record has an equal share of those of every column. So if the fermions have one parity,
/// two neighbours in x split between them the numbers of the one that has that parity.
SiteRecords to_records(Blocks blocks, RecordPrecision precision = RecordPrecision::full);
/// The size of the records gives their precision.
void copy_from_records(Blocks blocks, const SiteRecords& records);

/// In half precision a spinor is twelve words and their scale; see format.hpp.
inline constexpr std::size_t packed_spinor_bytes = 52;

/// These two keep every bit of blocks in half precision and of one parity. The spinors are in the
/// same order as above, at the start of records that may be longer.
void copy_to_packed_records(Blocks blocks, SiteRecords& records);
void copy_from_packed_records(Blocks blocks, const SiteRecords& records);

/// Sets column i to the Z2 noise of stream `first_stream` + i, in which each number has modulus 1.
/// It does not depend on the layout.
void fill_with_noise(const FermionBlock& block, const CountedRandom& random,
                     std::uint64_t first_stream);

/// Pairs each chirality of a 4D fermion with a slice of one column of a block.
struct SliceChoice {
  int column;
  int upper_slice;  ///< for P+
  int lower_slice;  ///< for P-
  std::complex<double> upper_factor = 1;
  std::complex<double> lower_factor = 1;
};

/// These two touch the sites that the block has. It must be in double precision.
void add_to_slices(const SliceChoice& choice, const FermionField& in, const FermionBlock& out);
void copy_from_slices(const SliceChoice& choice, const FermionBlock& in, const FermionField& out);

}  // namespace modqcd
