#pragma once

#include "tasks/task.hpp"

/// Objects that are not lattice fields. They lie in the host's memory.
namespace modqcd {

/// The type of a std::vector<std::complex<double>> of up to `most_numbers`, equal on all ranks.
ObjectType numbers_object(std::string name, std::size_t most_numbers);

/// The time slices that a rank holds of an object with ObjectType::is_by_slice, as a box of the
/// lattice 1×1×1×T. Slices are shared out evenly on any process grid, and a rank may get none.
Box slices_of(int rank, const Lattice& lattice);

}  // namespace modqcd
