#include "comm/mpi_library.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>

namespace modqcd::comm {

std::string library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.data();
}

bool mpi_allows_threads() {
  int level = 0;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

bool library_affirms(const std::string& query) {
  const auto ask = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, query.c_str()));
  return ask != nullptr && ask() != 0;
}

}  // namespace modqcd::comm
