#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "base/dataset.hpp"

/// A large dataset lies in *parts*: files beside its result file, each with some of its rows. A
/// *table* stands in for it, with its attributes and a line of text for each part. Tables are
/// joined and cut like any rows. docs/results.md has the formats.
namespace modqcd::io {

namespace hdf5 {
class Handle;
}

/// Where the table of a dataset stands: "job/large/<path>".
std::string table_path(const std::string& path);
/// The reverse; nothing if the path is not a table's.
std::optional<std::string> tabled_path(const std::string& path);

/// The bytes of an array of real or complex numbers. Other datasets cannot be parts, and give 0.
std::size_t bytes_as_part(const Dataset& dataset);

/// The parts of one result file, which need not exist yet.
class Parts {
 public:
  explicit Parts(std::filesystem::path result_file) : result_file_(std::move(result_file)) {}

  /// Writes a part without copying it, and gives its table. The file appears only once it is
  /// complete and on disk. It is named after its content, so it replaces no other numbers.
  [[nodiscard]] Dataset write(const std::string& path, const Dataset& dataset,
                              const std::filesystem::path& scratch_directory) const;

  /// The whole dataset. Throws a DamagedFile if a part is not as it was written.
  [[nodiscard]] Dataset read(const Dataset& table) const;

  /// Throws a DamagedFile if a part is missing or has other content. One that ends with its seal
  /// and has not been modified since `trusted_until` is not read.
  void check(const Dataset& table, std::filesystem::file_time_type trusted_until) const;

  /// Removes the parts that no table of the file lists, such as those of a killed run.
  void remove_unlisted(const Datasets& file) const;

 private:
  [[nodiscard]] std::filesystem::path folder() const;

  std::filesystem::path result_file_;
};

/// Adds a virtual dataset, through which any reader of HDF5 sees the parts as one.
void write_virtual_dataset(const hdf5::Handle& file, const std::string& path, const Dataset& table);

}  // namespace modqcd::io
