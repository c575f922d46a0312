#pragma once

#include <optional>
#include <string>

#include "io/fields/field_file.hpp"

/// What `modqcd inspect` and `modqcd convert` do. Both are collective.
namespace modqcd::app {

struct FieldInput {
  std::string file;
  io::FieldSelection selection;
  std::optional<Coordinate> grid;
};

struct Inspection {
  FieldInput input;
  bool as_json = false;
};

struct Conversion {
  FieldInput input;
  std::string output;
  std::optional<io::FileFormat> format;
  io::WriteOptions options;  ///< but for what follows from the input
};

void inspect(const Inspection& inspection, const comm::Communicator& world);
void convert(const Conversion& conversion, const comm::Communicator& world);

}  // namespace modqcd::app
