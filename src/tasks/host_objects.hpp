#pragma once

#include "tasks/task.hpp"

/// Objects that are no lattice fields. They lie in the host's memory.
namespace modqcd {

/// A std::vector<std::complex<double>> of any length up to `most_numbers`, the same on each rank.
ObjectType numbers_object(std::string name, std::size_t most_numbers);

/// The time slices that a rank holds of an object that ObjectType::is_by_slice, as a box of the
/// lattice 1×1×1×T. They are shared out evenly, whatever the process grid, and some may get none.
Box slices_of(int rank, const Lattice& lattice);

}  // namespace modqcd
