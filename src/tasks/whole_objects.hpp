#pragma once

#include "tasks/task.hpp"

/// Objects that are no lattice fields. Each rank of a group holds the same copy of one.
namespace modqcd {

/// A std::vector<std::complex<double>> of any length up to `most_numbers`.
ObjectType numbers_object(std::string name, std::size_t most_numbers);

/// SliceMatrices of any shape up to this one, such as a perambulator.
ObjectType slice_matrices_object(std::string name, int slices, int rows, int columns);

}  // namespace modqcd
