// The LIME container.

#include "base/errors.hpp"
#include "fuzz/fuzz_support.hpp"
#include "io/formats/lime.hpp"

namespace modqcd::fuzz {

void try_input(std::string_view input) {
  io::InputFile file(as_file(input));
  try {
    std::uint64_t end = 0;
    for (const io::lime::Record& record : io::lime::read_records(file)) {
      require(record.offset > end && record.bytes <= file.size(), "records follow each other");
      end = record.offset + record.bytes;
      require(end <= file.size(), "a record lies in the file");
      if (record.bytes > input.size()) continue;
      require(io::lime::read_text(file, record).size() <= record.bytes, "text lies in its record");
    }
  } catch (const InputError&) {
    return;
  }
}

}  // namespace modqcd::fuzz
