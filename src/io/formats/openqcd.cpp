// openQCD's exported fields, little-endian: the extents t, x, y, z, three times the plaquette, and
// then the odd sites only, with t slowest and z fastest. Each has U(x) and U(x - μ) for
// μ = t, x, y, z.
//
// So the block of the file that has the sites of slice t holds all links of that slice, but for the
// time links of its even sites. Those are in the next block. A slab here is one slice.
#include <algorithm>
#include <cstring>

#include "base/host_buffer.hpp"
#include "io/fields/byte_order.hpp"
#include "io/fields/link_record.hpp"
#include "io/formats/format.hpp"

namespace modqcd::io {
namespace {

constexpr auto openqcd_order = std::endian::little;
constexpr std::size_t plaquette_at = 16, openqcd_header_bytes = 24;
constexpr std::size_t link_bytes = link_reals * sizeof(double);
constexpr std::array<int, dimensions> directions_in_file{time_direction, 0, 1, 2};

/// Where the links of a slice lie in the file.
class Blocks {
 public:
  explicit Blocks(const Coordinate& lattice)
      : lattice_(lattice), slice_sites_(volume(lattice) / lattice[time_direction]) {}

  [[nodiscard]] comm::SlabOptions slabs() const {
    return {.slab_bytes = 0, .unit_sites = slice_sites_};
  }
  [[nodiscard]] int slice_of(const comm::Run& sites) const {
    return static_cast<int>(sites.first / slice_sites_);
  }
  [[nodiscard]] int next(int t) const { return (t + 1) % lattice_[time_direction]; }
  [[nodiscard]] std::size_t bytes() const { return slice_sites_ * dimensions * link_bytes; }
  [[nodiscard]] std::uint64_t offset(int t) const { return openqcd_header_bytes + t * bytes(); }

  /// Calls `copy(in_slice, in_block)`, with offsets in bytes, for the links in block t that belong
  /// to slice t.
  template <class Copy>
  void for_own_links(int t, const Copy& copy) const {
    for_odd_sites(t, [&](const Coordinate& x, std::size_t in_block) {
      for (const int mu : directions_in_file) {
        copy(in_slice(x, mu), in_block);
        if (mu != time_direction) {
          Coordinate back = x;
          back[mu] = (x[mu] == 0 ? lattice_[mu] : x[mu]) - 1;
          copy(in_slice(back, mu), in_block + link_bytes);
        }
        in_block += 2 * link_bytes;
      }
    });
  }

  /// The same, for those that belong to the slice before.
  template <class Copy>
  void for_earlier_links(int t, const Copy& copy) const {
    for_odd_sites(t, [&](const Coordinate& x, std::size_t in_block) {
      copy(in_slice(x, time_direction), in_block + link_bytes);
    });
  }

 private:
  [[nodiscard]] std::size_t in_slice(const Coordinate& x, int mu) const {
    return (canonical_index(x, lattice_) * dimensions + mu) * link_bytes;
  }

  template <class Visit>
  void for_odd_sites(int t, const Visit& visit) const {
    std::size_t in_block = 0;
    for (int x = 0; x < lattice_[0]; ++x) {
      for (int y = 0; y < lattice_[1]; ++y) {
        for (int z = (t + x + y + 1) % 2; z < lattice_[2]; z += 2) {
          visit(Coordinate{x, y, z, 0}, in_block);
          in_block += link_bytes * 2 * dimensions;
        }
      }
    }
  }

  Coordinate lattice_;
  SiteIndex slice_sites_;
};

class Reader : public SiteReader {
 public:
  using SiteReader::SiteReader;

  [[nodiscard]] comm::SlabOptions slabs() const override { return blocks_.slabs(); }

  void read(const comm::Run& sites, std::span<std::byte> slice) override {
    const auto copy = [&](std::size_t in_slice, std::size_t in_block) {
      std::memcpy(&slice[in_slice], &block_.bytes()[in_block], link_bytes);
    };
    const int t = blocks_.slice_of(sites);
    load_block(t);
    blocks_.for_own_links(t, copy);
    load_block(blocks_.next(t));
    blocks_.for_earlier_links(blocks_.next(t), copy);
  }

 private:
  void load_block(int t) {
    if (loaded_ == t) return;
    if (!loaded_) block_ = HostBuffer(blocks_.bytes());
    file_.read(blocks_.offset(t), block_.bytes());
    loaded_ = t;
  }

  Blocks blocks_{header_.lattice};
  HostBuffer block_;
  std::optional<int> loaded_;
};

class Writer : public SiteWriter {
 public:
  using SiteWriter::SiteWriter;

  [[nodiscard]] comm::SlabOptions slabs() const override { return blocks_.slabs(); }

  /// Completes and writes block t, and begins the next.
  void write(const comm::Run& sites, std::span<const std::byte> slice) override {
    const auto copy = [&](std::size_t in_slice, std::size_t in_block) {
      std::memcpy(&block_[in_block], &slice[in_slice], link_bytes);
    };
    const int t = blocks_.slice_of(sites);
    block_.resize(blocks_.bytes());
    blocks_.for_own_links(t, copy);
    file_.write(blocks_.offset(t), block_);
    begun_ = blocks_.next(t);
    blocks_.for_earlier_links(*begun_, copy);
  }

  /// The block that this rank began last was some rank's first, written without those links.
  void finish(const comm::Communicator& ranks) override {
    file_.sync();
    const auto written = comm::SharedFile::open(ranks, file_.path());
    ranks.agree([&] {
      if (!begun_) return;
      std::vector<std::byte> block(blocks_.bytes());
      written.read(blocks_.offset(*begun_), block);
      blocks_.for_earlier_links(*begun_, [&](std::size_t /*in_slice*/, std::size_t in_block) {
        std::memcpy(&block[in_block], &block_[in_block], link_bytes);
      });
      file_.write(blocks_.offset(*begun_), block);
    });
  }

 private:
  Blocks blocks_{header_.lattice};
  std::vector<std::byte> block_;
  std::optional<int> begun_;
};

std::optional<FieldHeader> header_of(InputFile& file) {
  const std::string bytes = file.read(0, openqcd_header_bytes);
  if (bytes.size() < openqcd_header_bytes) return {};
  FieldHeader header{.format = FileFormat::openqcd,
                     .encoding = {64, openqcd_order},
                     .data_offset = openqcd_header_bytes,
                     .plaquettes = {load<double>(&bytes[plaquette_at], openqcd_order) / 3}};
  for (std::size_t i = 0; i < dimensions; ++i) {
    header.lattice[directions_in_file[i]] = load<std::int32_t>(&bytes[4 * i], openqcd_order);
  }
  return header;
}

class OpenQcd : public Format {
 public:
  [[nodiscard]] Abilities abilities() const override {
    return {.extensions = {".oqcd", ".openqcd"},
            .precisions = {64},
            .byte_orders = {openqcd_order},
            .needs_even_extents = true};
  }

  /// There is no magic number, and many files start with four small integers. So the size must fit
  /// them, or a link must follow.
  [[nodiscard]] bool recognises(InputFile& file) const override {
    const auto header = header_of(file);
    return header && std::ranges::min(header->lattice) > 0 &&
           (data_size(*header) == static_cast<double>(file.size() - openqcd_header_bytes) ||
            starts_with_su3_link(file, openqcd_header_bytes, header->encoding));
  }

  [[nodiscard]] std::vector<FieldHeader> read_headers(
      InputFile& file, const std::optional<Coordinate>& /*given_lattice*/) const override {
    const FieldHeader header = header_of(file).value();
    check_data_size(file.path(), header, file.size() - openqcd_header_bytes);
    if (std::ranges::any_of(header.lattice, [](int extent) { return extent % 2 != 0; })) {
      refuse(file.path(), "it has the size of an openQCD file, but the odd extents " +
                              to_string(header.lattice));
    }
    return {header};
  }

  std::uint64_t write_frame(const comm::SharedFile& file,
                            const FieldHeader& header) const override {
    std::string bytes;
    for (const int mu : directions_in_file)
      append<std::int32_t>(bytes, header.lattice[mu], openqcd_order);
    append(bytes, 3 * header.plaquettes.front(), openqcd_order);
    return write_around_sites(file, header, bytes);
  }

  [[nodiscard]] std::unique_ptr<SiteReader> reader(const comm::Communicator& ranks,
                                                   const std::filesystem::path& path,
                                                   const FieldHeader& header) const override {
    return std::make_unique<Reader>(ranks, path, header);
  }

  [[nodiscard]] std::unique_ptr<SiteWriter> writer(const comm::SharedFile& file,
                                                   const FieldHeader& header) const override {
    return std::make_unique<Writer>(file, header);
  }
};

}  // namespace

const Format& openqcd_format() {
  static const OpenQcd format;
  return format;
}

}  // namespace modqcd::io
