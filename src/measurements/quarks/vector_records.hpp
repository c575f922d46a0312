#pragma once

#include <string>
#include <vector>

#include "fields/five_dim/fermion_block.hpp"
#include "io/fields/field_file.hpp"
#include "tasks/task.hpp"

/// 5D fermions in streams and files, as the site records of fields/five_dim/fermion_records.hpp.
namespace modqcd {

/// Blocks of one column each, in single precision.
using VectorSet = std::vector<FermionBlock>;

comm::RecordType vector_record(int vectors, int numbers_per_site, comm::Element element);

/// Of one vector on its way into or out of a file. It passes through memory as doubles.
comm::RecordType file_record(const FermionSpace& space);
/// For an HDF5 file of one vector in single precision.
io::WriteOptions vector_file_options(const FermionSpace& space);

/// A VectorSet of this many, on the odd sites.
ObjectType odd_vectors_object(std::string name, int vectors, int ls);

/// Throws an InputError if a group's process grid does not suit the Dirac operator.
void require_even_grid(const Lattice& lattice);

}  // namespace modqcd
