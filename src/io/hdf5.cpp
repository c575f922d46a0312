#include "io/hdf5.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "io/input_file.hpp"

namespace modqcd::io::hdf5 {
namespace {

std::recursive_mutex library_mutex;
bool has_failed = false;  ///< guarded by library_mutex

herr_t keep_innermost(unsigned depth, const H5E_error2_t* entry, void* cause) {
  if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(cause) = entry->desc;
  return 0;
}

Handle in_memory() {
  constexpr std::size_t growth_bytes = std::size_t{1} << 20;
  Handle settings(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(*settings, growth_bytes, /*backing_store=*/false));
  return settings;
}

/// HDF5 wants a name for a file in memory, and one that is not on disk.
constexpr const char* no_file = "/dev/null/image";

}  // namespace

std::string Failure::problem() const {
  std::string cause = what();  // it may quote a damaged name
  std::ranges::replace_if(
      cause, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "cannot read it as HDF5: " + cause;
}

void Failure::refuse(const std::filesystem::path& path) const {
  io::refuse(path, problem() + "; if it is damaged, restore it from a copy or have it made again");
}

void throw_failure() {
  // HDF5 leaks a structure whose checksum was wrong, and reports an "infinite loop" when it
  // closes, unless it prints no errors. A parallel HDF5 closes with MPI, and a serial one at exit,
  // where each thread may have a setting of its own.
  has_failed = true;
  [[maybe_unused]] static const int is_silenced =
      std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
  std::string cause = "an HDF5 call failed";
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  throw Failure(cause);
}

Access::Access() : lock_(library_mutex) {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Access::~Access() {
  if (!has_failed) H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
}

Handle access_without_locks() {
  Handle settings(H5Pcreate(H5P_FILE_ACCESS));
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERSION_GE(1, 10, 7))
  checked(
      H5Pset_file_locking(*settings, /*use_file_locking=*/false, /*ignore_when_disabled=*/true));
#endif
  return settings;
}

Handle open_for_reading(const std::filesystem::path& path) {
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access_without_locks()));
}

std::string make_image(const std::function<void(const Handle& file)>& fill) {
  const Handle file(H5Fcreate(no_file, H5F_ACC_TRUNC, H5P_DEFAULT, *in_memory()));
  fill(file);
  checked(H5Fflush(*file, H5F_SCOPE_LOCAL));
  std::string image(checked(H5Fget_file_image(*file, nullptr, 0)), '\0');
  checked(H5Fget_file_image(*file, image.data(), image.size()));
  return image;
}

Handle open_image(std::string image) {
  const Handle settings = in_memory();
  checked(H5Pset_file_image(*settings, image.data(), image.size()));
  return Handle(H5Fopen(no_file, H5F_ACC_RDONLY, *settings));
}

}  // namespace modqcd::io::hdf5
