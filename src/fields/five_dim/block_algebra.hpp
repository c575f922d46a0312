// Algebra that mixes the columns of blocks of fermions. All blocks of a call have one space and one
// precision, which is single or double.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "fields/five_dim/fermion_block.hpp"

namespace modqcd {

/// A small matrix in which the row runs fastest.
using Coefficients = std::vector<std::complex<double>>;

/// A BLAS computes faster than our loops, but its operands must first be copied into matrices. That
/// pays if each number is then used often, which `automatic` judges from the counts of columns.
enum class ProductMethod { automatic, loops, blas };

/// Entry (i, j) is left_i† right_j, summed in double precision. Collective.
Coefficients inner_products(Blocks left, Blocks right,
                            ProductMethod method = ProductMethod::automatic);

/// out_j += Σ_i in_i c(i, j). No column may be in both sets.
void add_combinations(Blocks in, std::span<const std::complex<double>> c, Blocks out,
                      ProductMethod method = ProductMethod::automatic);

/// v_j ← Σ_i v_i c(i, j), for as many j as c has columns. It takes the room of one more column.
void recombine(Blocks v, std::span<const std::complex<double>> c);

}  // namespace modqcd
