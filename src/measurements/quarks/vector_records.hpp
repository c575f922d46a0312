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

/// The record type of one vector that is written or read. In memory, it is in double precision.
comm::RecordType file_record(const FermionSpace& space);
/// For an HDF5 file of one vector in single precision.
io::WriteOptions vector_file_options(const FermionSpace& space);
/// The bytes that so many vectors of one parity take in such files. In memory they may take more,
/// because they are padded to fill the CPU's registers.
std::size_t vector_file_bytes(int vectors, SiteIndex sites, int ls);

/// The ObjectType of a VectorSet with so many vectors, on the odd sites.
ObjectType odd_vectors_object(std::string name, int vectors, int ls);

/// Throws an InputError if a group's process grid does not suit the Dirac operator.
void require_even_grid(const Lattice& lattice);

}  // namespace modqcd
