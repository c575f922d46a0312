// The headers of field files, in all formats but HDF5, whose parser is not ours.

#include "base/errors.hpp"
#include "fuzz/fuzz_support.hpp"
#include "io/fields/field_file.hpp"

namespace modqcd::fuzz {

void try_input(std::string_view input) {
  if (input.find("\x89HDF") != std::string_view::npos) return;
  const std::filesystem::path path = as_file(input);
  for (const io::FieldSelection& selection :
       {io::FieldSelection{}, io::FieldSelection{.lattice = Coordinate{4, 4, 4, 8}},
        io::FieldSelection{.type = comm::RecordType::propagator()}}) {
    try {
      const io::FieldHeader header = io::probe_field_file(path, selection);
      require(header.data_bytes() > 0 && header.data_bytes() <= file_size(path) &&
                  header.data_offset <= file_size(path) - header.data_bytes(),
              "the sites lie in the file");
    } catch (const InputError& refusal) {
      require(std::string_view(refusal.what()).starts_with(path.native()), "the file is named");
    }
  }
}

}  // namespace modqcd::fuzz
