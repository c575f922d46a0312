#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "comm/files/shared_file.hpp"
#include "comm/files/slabs.hpp"
#include "io/fields/field_header.hpp"
#include "io/input_file.hpp"

namespace modqcd::io {

/// Gives runs of a file's sites in canonical order, still in the file's encoding. By default they
/// lie in the file in just that order.
class SiteReader {
 public:
  /// Collective.
  SiteReader(const comm::Communicator& ranks, const std::filesystem::path& path, FieldHeader header)
      : file_(comm::SharedFile::open(ranks, path)), header_(std::move(header)) {}
  virtual ~SiteReader() = default;

  [[nodiscard]] virtual comm::SlabOptions slabs() const { return {}; }

  virtual void read(const comm::Run& sites, std::span<std::byte> stored) {
    file_.read(header_.data_offset + sites.first * header_.site_bytes(), stored);
  }

 protected:
  comm::SharedFile file_;
  FieldHeader header_;
};

/// Writes runs of sites into a file. Each rank's runs follow one another.
class SiteWriter {
 public:
  SiteWriter(const comm::SharedFile& file, FieldHeader header)
      : file_(file), header_(std::move(header)) {}
  virtual ~SiteWriter() = default;

  [[nodiscard]] virtual comm::SlabOptions slabs() const { return {}; }

  virtual void write(const comm::Run& sites, std::span<const std::byte> stored) {
    file_.write(header_.data_offset + sites.first * header_.site_bytes(), stored);
  }

  /// After the last run. Collective.
  virtual void finish(const comm::Communicator& /*ranks*/) {}

 protected:
  const comm::SharedFile& file_;
  FieldHeader header_;
};

/// All that differs between file formats.
class Format {
 public:
  struct Abilities {
    std::vector<std::string_view> extensions;
    std::vector<int> precisions;           ///< the default first
    std::vector<std::endian> byte_orders;  ///< the default first
    Checksum::Kind checksum = Checksum::Kind::none;
    bool holds_any_field = false;  ///< or else only gauge fields
    bool holds_two_rows = false;
    bool needs_even_extents = false;
  };

  virtual ~Format() = default;

  [[nodiscard]] virtual Abilities abilities() const = 0;

  /// Whether the file starts as this format does. It may still be damaged.
  [[nodiscard]] virtual bool recognises(InputFile& file) const = 0;

  /// The file's fields, each checked against the file's size.
  [[nodiscard]] virtual std::vector<FieldHeader> read_headers(
      InputFile& file, const std::optional<Coordinate>& given_lattice) const = 0;

  /// Writes all but the sites, and returns where they go. One rank calls it twice: before the sites
  /// are written, with a data_offset of 0, and afterwards, with their checksum.
  virtual std::uint64_t write_frame(const comm::SharedFile& file,
                                    const FieldHeader& header) const = 0;

  /// Collective.
  [[nodiscard]] virtual std::unique_ptr<SiteReader> reader(const comm::Communicator& ranks,
                                                           const std::filesystem::path& path,
                                                           const FieldHeader& header) const {
    return std::make_unique<SiteReader>(ranks, path, header);
  }

  [[nodiscard]] virtual std::unique_ptr<SiteWriter> writer(const comm::SharedFile& file,
                                                           const FieldHeader& header) const {
    return std::make_unique<SiteWriter>(file, header);
  }
};

const Format& nersc_format();
const Format& ildg_format();
const Format& scidac_format();
const Format& milc_format();
const Format& openqcd_format();
const Format& hdf5_format();

const Format& format_of(FileFormat format);

/// Format::write_frame for a format whose frame is some bytes before the sites and some after.
std::uint64_t write_around_sites(const comm::SharedFile& file, const FieldHeader& header,
                                 std::string_view before, std::string_view after = {});

/// FieldHeader::data_bytes, for a header that is not yet checked. A double cannot overflow here,
/// and is exact for any size that a file has.
double data_size(const FieldHeader& header);

/// What tells how many bytes of data a file has.
enum class DataEnd {
  end_of_file,
  stated  ///< a container that is whole gives the length, so the file has not been cut short
};

/// Refuses a file whose `data_bytes` are not just what its header needs. Past this check the
/// lattice's volume cannot overflow, and memory for the field is in proportion to the file.
void check_data_size(const std::filesystem::path& path, const FieldHeader& header,
                     std::uint64_t data_bytes, DataEnd end = DataEnd::end_of_file);

bool starts_with_su3_link(InputFile& file, std::uint64_t offset, const Encoding& encoding);

/// What a file's record is, if it holds `count` items of `reals` numbers.
comm::RecordType record_type(std::uint32_t count, std::uint32_t reals);

}  // namespace modqcd::io
