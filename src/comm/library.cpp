#include "comm/library.hpp"

#include <mpi.h>

#include <array>

namespace modqcd::comm {

std::string library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

}  // namespace modqcd::comm
