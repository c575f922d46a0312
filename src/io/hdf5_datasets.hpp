#pragma once

#include <optional>

#include "base/dataset.hpp"
#include "io/hdf5.hpp"

/// Datasets in an open HDF5 file. Complex numbers are a compound {r, i}, which h5py reads as
/// complex, and text is variable-length UTF-8.
namespace modqcd::io::hdf5 {

Handle complex_type(hid_t real);
Handle type_of(const Dataset::Values& values);

/// For creating an object together with the groups on its path.
Handle link_settings();

/// Makes a dataset that is created with these settings read as NaN, -1 or empty text where nothing
/// has been written.
void mark_what_is_missing(const Handle& settings, const Handle& type);

/// With no axes, this is a scalar.
Handle space_of(const std::vector<std::size_t>& shape);
std::vector<std::size_t> shape_of(const Handle& space);

void write_attribute(const Handle& object, const std::string& name,
                     const Dataset::Attribute& value);

/// Text of fixed length, as QDP++ has it. It may replace text of the same length.
void write_fixed_text_attribute(const Handle& object, const std::string& name,
                                const std::string& text);

/// Nothing for the kinds of attribute that a Dataset cannot have.
std::optional<Dataset::Attribute> read_attribute(const Handle& object, const std::string& name);

/// Throws a Failure unless it has as many values as its shape says.
void check_shape(const std::string& path, const Dataset& dataset);

/// Creates the groups on its path too.
void write_dataset(const Handle& file, const std::string& path, const Dataset& dataset);

void write_selection(const Handle& dataset, const Handle& selection, const Dataset::Values& values);

/// Whether a dataset holds usual numbers or text. Throws a Failure if it does, but has not as many
/// bytes as its shape needs.
bool is_plain(const Handle& file, const std::string& path);

Dataset read_dataset(const Handle& file, const std::string& path);

std::vector<std::string> dataset_paths(const Handle& file);

}  // namespace modqcd::io::hdf5
