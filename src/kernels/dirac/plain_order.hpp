#pragma once

#include "fields/five_dim/checkerboard.hpp"
#include "fields/five_dim/five_dim_field.hpp"
#include "fields/five_dim/plain_vector.hpp"

/// Between the solver's 5D fields and vectors in an order that no back end has a say in:
/// [site][slice][spin][colour], with the local sites in canonical order. A vector has either all
/// sites or those of one parity; its size tells which. Neither call is collective.
namespace modqcd::dirac {

/// Vector i becomes column i on the sites of `parity`. The field is in single or double precision.
void copy_to_columns(const Checkerboard& board, Parity parity, Vectors in, const FiveDimField& out);

void copy_from_columns(const Checkerboard& board, Parity parity, const FiveDimField& in,
                       Vectors out);

}  // namespace modqcd::dirac
