#include "io/collection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "base/errors.hpp"
#include "io/hdf5_datasets.hpp"
#include "io/input_file.hpp"
#include "io/pending_file.hpp"
#include "io/result_file.hpp"

namespace modqcd::io {
namespace {

using hdf5::checked;
using hdf5::Handle;
using Extents = std::vector<hsize_t>;

constexpr const char* version_path = "job/format_version";

/// Text is empty by default.
void mark_what_is_missing(const Handle& settings, const Handle& type) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr std::complex<double> no_number{nan, nan};  // its first half serves as a real
  constexpr std::int64_t no_integer = -1;
  const H5T_class_t kind = H5Tget_class(*type);
  if (kind == H5T_INTEGER) checked(H5Pset_fill_value(*settings, *type, &no_integer));
  if (kind == H5T_FLOAT || kind == H5T_COMPOUND) {
    checked(H5Pset_fill_value(*settings, *type, &no_number));
  }
}

/// An empty dataset that can grow along every axis, with a chunk for each layer.
Handle create_stack(const Handle& file, const std::string& path, const Dataset& layer) {
  Extents chunk{1};
  for (const std::size_t extent : layer.shape) chunk.push_back(std::max<hsize_t>(extent, 1));
  const int axes = static_cast<int>(chunk.size());
  const Handle type = hdf5::type_of(layer.values);
  const Handle settings(H5Pcreate(H5P_DATASET_CREATE));
  checked(H5Pset_chunk(*settings, axes, chunk.data()));
  mark_what_is_missing(settings, type);
  const Handle space(
      H5Screate_simple(axes, Extents(axes, 0).data(), Extents(axes, H5S_UNLIMITED).data()));
  Handle stack(H5Dcreate2(*file, path.c_str(), *type, *space, *hdf5::link_settings(), *settings,
                          H5P_DEFAULT));
  for (const auto& [name, value] : layer.attributes) hdf5::write_attribute(stack, name, value);
  return stack;
}

/// To at least so many layers of at least this shape.
void grow(const Handle& stack, std::size_t layers, const std::vector<std::size_t>& shape = {}) {
  const std::vector<std::size_t> present = hdf5::shape_of(Handle(H5Dget_space(*stack)));
  Extents extents(present.begin(), present.end());
  extents.front() = layers;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    extents.at(axis + 1) = std::max<hsize_t>(extents.at(axis + 1), shape[axis]);
  }
  checked(H5Dset_extent(*stack, extents.data()));
}

void write_layer(const Handle& stack, std::size_t index, const Dataset& layer) {
  grow(stack, index + 1, layer.shape);
  Extents count{1};
  count.insert(count.end(), layer.shape.begin(), layer.shape.end());
  Extents start(count.size(), 0);
  start.front() = index;
  const Handle place(H5Dget_space(*stack));
  checked(
      H5Sselect_hyperslab(*place, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  hdf5::write_selection(stack, place, layer.values);
  // Closing the dataset would write too, but could not report a full disk.
  checked(H5Dflush(*stack));
}

/// HDF5 buries the system's message among addresses and offsets.
std::string cause_of(const hdf5::Failure& failure) {
  const std::string text = failure.what();
  const std::string marker = "error message = '";
  const std::size_t found = text.find(marker);
  if (found == std::string::npos) return text;
  const std::size_t start = found + marker.size();
  return text.substr(start, text.find('\'', start) - start);
}

}  // namespace

bool is_result_of_one_configuration(const std::filesystem::path& path) {
  const InputFile readable(path);  // its refusals are clearer than HDF5's
  try {
    const hdf5::Access access;
    const Handle file = hdf5::open_for_reading(path);
    const auto has = [&](const char* name) { return H5Lexists(*file, name, H5P_DEFAULT) > 0; };
    return has(version_path) && has("gauge/plaquette") &&
           hdf5::read_dataset(file, "gauge/plaquette").shape.empty();
  } catch (const hdf5::Failure& failure) {
    failure.refuse(path);
  }
}

void write_collection(const std::filesystem::path& path, std::size_t count,
                      const std::function<Datasets(std::size_t index)>& read) {
  PendingFile pending(path);
  try {
    const hdf5::Access access;
    const Handle file(H5Fcreate(pending.temporary_path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT,
                                *hdf5::access_without_locks()));
    const auto open = [&](const std::string& name) {
      return Handle(H5Dopen2(*file, name.c_str(), H5P_DEFAULT));
    };
    hdf5::write_dataset(file, version_path, {{}, std::vector{result_format_version}});
    std::set<std::string> names;
    for (std::size_t index = 0; index < count; ++index) {
      for (const auto& [name, layer] : read(index)) {
        const bool is_new = names.insert(name).second;
        write_layer(is_new ? create_stack(file, name, layer) : open(name), index, layer);
      }
    }
    for (const std::string& name : names) grow(open(name), count);
    checked(H5Fflush(*file, H5F_SCOPE_LOCAL));
  } catch (const hdf5::Failure& failure) {
    throw Error(fmt::format("cannot write {}: {}", path.string(), cause_of(failure)));
  }
  pending.commit();
}

void skip_hdf5_clean_up() {
  H5dont_atexit();
}

}  // namespace modqcd::io
