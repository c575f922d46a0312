#pragma once

#include <span>

#include "fields/field.hpp"
#include "fields/five_dim/checkerboard.hpp"
#include "fields/five_dim/five_dim_field.hpp"

/// The ways into and out of 5D fields. None is collective.
namespace modqcd::dirac {

/// out = factor in, from double precision to any.
void copy_scaled(const PerColumn& factor, const FiveDimField& in, const FiveDimField& out);

struct Term {
  PerColumn factor;
  FiveDimField field;
};
inline constexpr int max_terms = 6;

/// out += scale Σ factor field, from any one precision to double. Only `scale` may lie outside the
/// range of single precision.
void add_terms(const PerColumn& scale, std::span<const Term> terms, const FiveDimField& out);

inline void add(const FiveDimField& in, const FiveDimField& out) {
  const Term term{for_all_columns(1), in};
  add_terms(for_all_columns(1), {&term, 1}, out);
}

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
