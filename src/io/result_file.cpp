#include "io/result_file.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/host_buffer.hpp"
#include "io/hdf5_datasets.hpp"
#include "io/input_file.hpp"
#include "io/pending_file.hpp"

namespace modqcd::io {
namespace {

using hdf5::checked;
using hdf5::Handle;

constexpr const char* version_path = "job/format_version";

/// The bytes of the file. HDF5 builds it in memory, because it cannot recover from a full disk,
/// and takes locks that parallel file systems often refuse.
HostBuffer file_image(const Datasets& datasets, const std::filesystem::path& name) {
  constexpr std::size_t growth_bytes = std::size_t{1} << 20;
  const hdf5::Access access;
  const Handle settings(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(*settings, growth_bytes, /*backing_store=*/false));
  const Handle file(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *settings));

  hdf5::write_dataset(file, version_path, {{}, std::vector{result_format_version}});
  for (const auto& [path, dataset] : datasets) hdf5::write_dataset(file, path, dataset);

  checked(H5Fflush(*file, H5F_SCOPE_LOCAL));
  HostBuffer image(checked(H5Fget_file_image(*file, nullptr, 0)));
  checked(H5Fget_file_image(*file, image.bytes().data(), image.size()));
  return image;
}

void check_version(const Handle& file, const std::filesystem::path& path) {
  if (H5Lexists(*file, version_path, H5P_DEFAULT) <= 0) {
    refuse(path, fmt::format("it is not a modqcd result file: it has no /{}", version_path));
  }
  const Dataset stored = hdf5::read_dataset(file, version_path);
  const auto* version = std::get_if<std::vector<std::int64_t>>(&stored.values);
  if (version == nullptr || version->size() != 1) {
    refuse(path, fmt::format("its /{} is not an integer", version_path));
  }
  if (version->front() > result_format_version) {
    refuse(path, fmt::format("its format has version {}, and this modqcd reads up to version {}",
                             version->front(), result_format_version));
  }
}

}  // namespace

void write_result_file(const std::filesystem::path& path, const Datasets& datasets,
                       const std::filesystem::path& scratch_directory) {
  PendingFile file(path, scratch_directory);
  try {
    file.append(file_image(datasets, file.temporary_path()).bytes());
  } catch (const hdf5::Failure& failure) {
    throw Error(fmt::format("cannot write {}: {}", path.string(), failure.what()));
  }
  file.commit();
}

Datasets read_result_file(const std::filesystem::path& path, std::string_view prefix) {
  const InputFile readable(path);  // its refusals are clearer than HDF5's
  try {
    const hdf5::Access access;
    const Handle file = hdf5::open_for_reading(path);
    check_version(file, path);
    Datasets datasets;
    for (const auto& name : hdf5::dataset_paths(file)) {
      if (name != version_path && name.starts_with(prefix))
        datasets[name] = hdf5::read_dataset(file, name);
    }
    return datasets;
  } catch (const hdf5::Failure& failure) {
    failure.refuse(path);
  }
}

}  // namespace modqcd::io
