#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "comm/records/field_description.hpp"
#include "fields/field.hpp"
#include "io/fields/field_file.hpp"
#include "measurements/quarks/quark.hpp"
#include "solvers/multigrid/compressed_modes.hpp"

namespace modqcd {

/// In streams and files: the bytes of solvers/multigrid/mode_records.hpp.
comm::RecordType mode_record_type(const CompressionSettings& settings, int ls);

/// The compressed modes of one quark on one configuration. Calls are collective.
class ModeFile {
 public:
  /// `links` are those of the quark's operator.
  ModeFile(std::filesystem::path path, const CompressionSettings& settings, const Quark& quark,
           const GaugeField& links);

  /// Gives nothing if there is no file. Throws an InputError if the file holds another set of
  /// modes, which must not be overwritten.
  [[nodiscard]] std::optional<CompressionOutcome> load(const io::Progress& progress) const;

  /// Throws an InputError if store() could not write.
  void check_writable() const;
  void store(const CompressionOutcome& outcome) const;

 private:
  void check_label(const std::string& label) const;

  std::filesystem::path path_;
  CompressionSettings settings_;
  Lattice lattice_;
  int ls_;
  std::string quark_;  ///< its identity
  io::LinkAverages links_;
};

}  // namespace modqcd
