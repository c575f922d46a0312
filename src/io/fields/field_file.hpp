#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/site_records.hpp"
#include "fields/lattice.hpp"
#include "io/fields/field_header.hpp"

/// Lattice fields in the formats of docs/files.md, on any decomposition. In memory they are site
/// records of doubles; HDF5 also takes those of plain bytes. Every refusal is an InputError that
/// names the file and the cause, and in a collective call all ranks get the same one.
namespace modqcd::io {

/// Which field of a file is wanted.
struct FieldSelection {
  comm::RecordType type = comm::RecordType::gauge();  ///< with no elements, any number will do
  std::optional<Coordinate> lattice{};                ///< for a file that does not state its own
  /// Where a file has several of that type: a path in HDF5, or a number from 0 in SciDAC.
  std::string dataset{};
};

/// Finds the format from the file's content, and checks the header against the file's size. It is
/// cheap, and needs no MPI.
FieldHeader probe_field_file(const std::filesystem::path& path, const FieldSelection& selection);

/// The same. Collective.
FieldHeader probe_field_file(const std::filesystem::path& path, const FieldSelection& selection,
                             const comm::Communicator& communicator);

/// The leader calls it after each slab, with the stage ("reading", "writing" or "verifying") and
/// the fraction that is done. If it throws StoppedEarly, so do all ranks.
using Progress = std::function<void(std::string_view stage, double fraction)>;

/// Means of Re tr / 3. They have the same bits on every decomposition.
struct LinkAverages {
  double plaquette = 0;
  double link_trace = 0;
};

struct StoredField {
  FieldHeader header;
  SiteRecords records;      ///< of this rank's box
  LinkAverages averages{};  ///< as measured, for a gauge field
};

/// Reads in parallel. Verifies that the numbers are finite, that links are in SU(3), and each
/// checksum, plaquette and link trace that the file states. Collective.
StoredField read_field_file(const std::filesystem::path& path, const Lattice& lattice,
                            FieldSelection selection, const Progress& progress = {});

struct WriteOptions {
  FileFormat format = FileFormat::scidac;
  comm::RecordType type = comm::RecordType::gauge();
  std::optional<int> precision{};           ///< 32 or 64; by default the format's highest
  std::optional<std::endian> byte_order{};  ///< by default the format's usual one
  int rows = 3;                             ///< of a link; NERSC also takes 2
  ScidacLayout scidac_layout = ScidacLayout::chroma;
  FieldMetadata metadata{};
  /// Where the file lies until it is complete: see PendingFile.
  std::filesystem::path scratch_directory{};
};

/// The header that these options give, but for what depends on the data. Throws an InputError if
/// the format cannot do what they ask.
FieldHeader plan_field_file(const Coordinate& lattice, const WriteOptions& options);

/// Writes in parallel under a temporary name, reads all back and compares, and then renames. The
/// directory must exist. Collective.
void write_field_file(const std::filesystem::path& path, const Lattice& lattice,
                      const SiteRecords& records, const WriteOptions& options,
                      const Progress& progress = {});

bool has_precision(FileFormat format, int bits);

/// The format that a name such as "cfg.ildg" suggests to a writer, if any.
std::optional<FileFormat> format_from_extension(const std::filesystem::path& path);

}  // namespace modqcd::io
