#include "io/hdf5_datasets.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <numeric>
#include <type_traits>

namespace modqcd::io::hdf5 {
namespace {

using Complex = std::complex<double>;

template <class T>
constexpr bool is_text = std::is_same_v<T, std::string>;

template <class T>
Handle element_type() {
  if constexpr (is_text<T>) {
    Handle type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(*type, H5T_VARIABLE));
    checked(H5Tset_cset(*type, H5T_CSET_UTF8));
    return type;
  } else if constexpr (std::is_same_v<T, Complex>) {
    return complex_type(H5T_NATIVE_DOUBLE);
  } else {
    return Handle(H5Tcopy(std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT64));
  }
}

// Datasets and attributes are read and written alike, but by different calls.

template <class T, class Write>
void write_values(const std::vector<T>& values, const Write& write) {
  if (values.empty()) return;
  if constexpr (is_text<T>) {
    std::vector<const char*> pointers(values.size());
    std::ranges::transform(values, pointers.begin(), [](const T& text) { return text.c_str(); });
    checked(write(pointers.data()));
  } else {
    checked(write(values.data()));
  }
}

template <class T, class Read>
std::vector<T> read_values(const Handle& space, const Read& read) {
  std::vector<T> values(checked(H5Sget_simple_extent_npoints(*space)));
  if (values.empty()) return values;
  const Handle type = element_type<T>();
  if constexpr (is_text<T>) {
    std::vector<char*> pointers(values.size());
    checked(read(*type, pointers.data()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (pointers[i] != nullptr) values[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
  } else {
    checked(read(*type, values.data()));
  }
  return values;
}

std::string read_fixed_text(const Handle& attribute, const Handle& type) {
  constexpr std::size_t longest = std::size_t{1} << 28;
  if (H5Tget_size(*type) > longest) throw Failure("an attribute claims an absurd length");
  std::string text(H5Tget_size(*type), '\0');
  checked(H5Aread(*attribute, *type, text.data()));
  return text.substr(0, text.find('\0'));
}

herr_t collect_attribute(hid_t /*parent*/, const char* name, const H5A_info_t* /*info*/,
                         void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

/// Other links may dangle, or lead to a dataset whose offset is one in another file.
herr_t collect_hard_link(hid_t /*parent*/, const char* name, const H5L_info_t* info, void* names) {
  if (info->type == H5L_TYPE_HARD)
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

template <class T>
Handle create_dataset(const Handle& file, const std::string& path,
                      const std::vector<std::size_t>& shape, const std::vector<T>& values) {
  const Handle type = element_type<T>();
  Handle dataset(H5Dcreate2(*file, path.c_str(), *type, *space_of(shape), *link_settings(),
                            H5P_DEFAULT, H5P_DEFAULT));
  write_values(values, [&](const void* data) {
    return H5Dwrite(*dataset, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
  });
  return dataset;
}

Dataset::Values read_dataset_values(const Handle& dataset, const std::string& path) {
  const Handle space(H5Dget_space(*dataset));
  const auto read = [&](hid_t type, void* data) {
    return H5Dread(*dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
  };
  switch (H5Tget_class(*Handle(H5Dget_type(*dataset)))) {
    case H5T_FLOAT:
      return read_values<double>(space, read);
    case H5T_COMPOUND:
      return read_values<Complex>(space, read);
    case H5T_INTEGER:
      return read_values<std::int64_t>(space, read);
    case H5T_STRING:
      return read_values<std::string>(space, read);
    default:
      throw Failure(path + " holds neither numbers nor text");
  }
}

bool is_usual(const Handle& type) {
  const auto is = [&](hid_t other) { return H5Tequal(*type, other) > 0; };
  const auto is_complex = [&](hid_t real) { return is(*complex_type(real)); };
  const std::array reals{H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT};
  const std::array integers{H5T_NATIVE_INT64,  H5T_NATIVE_INT32,  H5T_NATIVE_INT16,
                            H5T_NATIVE_INT8,   H5T_NATIVE_UINT64, H5T_NATIVE_UINT32,
                            H5T_NATIVE_UINT16, H5T_NATIVE_UINT8};
  return H5Tis_variable_str(*type) > 0 || std::ranges::any_of(reals, is) ||
         std::ranges::any_of(reals, is_complex) || std::ranges::any_of(integers, is);
}

}  // namespace

Handle complex_type(hid_t real) {
  const std::size_t real_bytes = H5Tget_size(real);
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * real_bytes));
  checked(H5Tinsert(*type, "r", 0, real));
  checked(H5Tinsert(*type, "i", real_bytes, real));
  return type;
}

Handle type_of(const Dataset::Values& values) {
  return std::visit([]<class T>(const std::vector<T>&) { return element_type<T>(); }, values);
}

Handle link_settings() {
  Handle settings(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_create_intermediate_group(*settings, 1));
  checked(H5Pset_char_encoding(*settings, H5T_CSET_UTF8));
  return settings;
}

void mark_what_is_missing(const Handle& settings, const Handle& type) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr Complex no_number{nan, nan};  // its first half serves as a real
  constexpr std::int64_t no_integer = -1;
  const H5T_class_t kind = H5Tget_class(*type);
  if (kind == H5T_INTEGER) checked(H5Pset_fill_value(*settings, *type, &no_integer));
  if (kind == H5T_FLOAT || kind == H5T_COMPOUND) {
    checked(H5Pset_fill_value(*settings, *type, &no_number));
  }
}

Handle space_of(const std::vector<std::size_t>& shape) {
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  return Handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

std::vector<std::size_t> shape_of(const Handle& space) {
  std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(*space)));
  checked(H5Sget_simple_extent_dims(*space, extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

void write_attribute(const Handle& object, const std::string& name,
                     const Dataset::Attribute& value) {
  const auto write = [&]<class T>(const T& scalar) {
    const Handle type = element_type<T>();
    const Handle attribute(
        H5Acreate2(*object, name.c_str(), *type, *space_of({}), H5P_DEFAULT, H5P_DEFAULT));
    write_values(std::vector{scalar},
                 [&](const void* data) { return H5Awrite(*attribute, *type, data); });
  };
  std::visit(write, value);
}

void write_fixed_text_attribute(const Handle& object, const std::string& name,
                                const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_cset(*type, H5T_CSET_UTF8));
  checked(H5Tset_size(*type, text.size() + 1));
  const Handle attribute(
      checked(H5Aexists(*object, name.c_str())) > 0
          ? H5Aopen(*object, name.c_str(), H5P_DEFAULT)
          : H5Acreate2(*object, name.c_str(), *type, *space_of({}), H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(*attribute, *type, text.c_str()));
}

std::optional<Dataset::Attribute> read_attribute(const Handle& object, const std::string& name) {
  const Handle attribute(H5Aopen(*object, name.c_str(), H5P_DEFAULT));
  const Handle space(H5Aget_space(*attribute));
  if (H5Sget_simple_extent_type(*space) != H5S_SCALAR) return {};
  const auto read = [&](hid_t type, void* data) { return H5Aread(*attribute, type, data); };
  const Handle stored_type(H5Aget_type(*attribute));
  switch (H5Tget_class(*stored_type)) {
    case H5T_FLOAT:
      return read_values<double>(space, read).front();
    case H5T_INTEGER:
      return read_values<std::int64_t>(space, read).front();
    case H5T_STRING:
      if (checked(H5Tis_variable_str(*stored_type)) == 0)
        return read_fixed_text(attribute, stored_type);
      return read_values<std::string>(space, read).front();
    default:
      return {};
  }
}

void check_shape(const std::string& path, const Dataset& dataset) {
  const std::vector<std::size_t>& shape = dataset.shape;
  const std::size_t count = std::visit([](const auto& all) { return all.size(); }, dataset.values);
  if (count != std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies())) {
    throw Failure("the shape of " + path + " does not fit its " + std::to_string(count) +
                  " values");
  }
}

void write_dataset(const Handle& file, const std::string& path, const Dataset& dataset) {
  check_shape(path, dataset);
  const Handle created = std::visit(
      [&](const auto& values) { return create_dataset(file, path, dataset.shape, values); },
      dataset.values);
  for (const auto& [name, value] : dataset.attributes) write_attribute(created, name, value);
}

void write_selection(const Handle& dataset, const Handle& selection,
                     const Dataset::Values& values) {
  const auto write = [&](const auto& elements) {
    write_values(elements, [&](const void* data) {
      return H5Dwrite(*dataset, *type_of(values), *space_of({elements.size()}), *selection,
                      H5P_DEFAULT, data);
    });
  };
  std::visit(write, values);
}

bool is_plain(const Handle& file, const std::string& path) {
  constexpr std::size_t stored_text_bytes = 16;  // a length, and a place in the file's heap
  const Handle dataset(H5Dopen2(*file, path.c_str(), H5P_DEFAULT));
  const Handle type(H5Dget_type(*dataset));
  if (!is_usual(type)) return false;
  if (H5Pget_layout(*Handle(H5Dget_create_plist(*dataset))) == H5D_CHUNKED) return true;
  const hsize_t count = checked(H5Sget_simple_extent_npoints(*Handle(H5Dget_space(*dataset))));
  const std::size_t each = H5Tis_variable_str(*type) > 0 ? stored_text_bytes : H5Tget_size(*type);
  if (H5Dget_storage_size(*dataset) != count * each) {
    throw Failure("the shape of " + path + " does not fit its size");
  }
  return true;
}

Dataset read_dataset(const Handle& file, const std::string& path) {
  const Handle opened(H5Dopen2(*file, path.c_str(), H5P_DEFAULT));
  Dataset dataset{shape_of(Handle(H5Dget_space(*opened))), read_dataset_values(opened, path)};
  std::vector<std::string> names;
  checked(H5Aiterate2(*opened, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_attribute, &names));
  for (const auto& name : names) {
    if (auto value = read_attribute(opened, name)) dataset.attributes[name] = std::move(*value);
  }
  return dataset;
}

std::vector<std::string> dataset_paths(const Handle& file) {
  std::vector<std::string> paths;
  checked(H5Lvisit(*file, H5_INDEX_NAME, H5_ITER_INC, collect_hard_link, &paths));
  std::erase_if(paths, [&](const std::string& path) {
    return H5Iget_type(*Handle(H5Oopen(*file, path.c_str(), H5P_DEFAULT))) != H5I_DATASET;
  });
  return paths;
}

}  // namespace modqcd::io::hdf5
