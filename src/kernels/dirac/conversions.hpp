#pragma once

#include "fields/field.hpp"
#include "fields/five_dim/checkerboard.hpp"
#include "fields/five_dim/five_dim_field.hpp"

/// The ways into and out of 5D fields. None is collective.
namespace modqcd::dirac {

/// out = factor in, from double precision to any.
void copy_scaled(const PerColumn& factor, const FiveDimField& in, const FiveDimField& out);
/// out += factor in, from any precision to double.
void add_scaled(const PerColumn& factor, const FiveDimField& in, const FiveDimField& out);

/// Pairs each chirality of a 4D fermion with a slice of one column of a 5D fermion.
struct SliceChoice {
  int column;
  int upper_slice;  ///< for P+
  int lower_slice;  ///< for P-
  double upper_factor = 1;
  double lower_factor = 1;
};

/// These touch the sites of one parity. The 5D field must be in double precision.
void add_to_slices(const Checkerboard& board, Parity parity, const SliceChoice& choice,
                   const FermionField& in, const FiveDimField& out);
void copy_from_slices(const Checkerboard& board, Parity parity, const SliceChoice& choice,
                      const FiveDimField& in, const FermionField& out);

/// Adds up the rows of a device array [row][column].
PerColumn sum_rows(const double* values, int rows, int columns);

}  // namespace modqcd::dirac
