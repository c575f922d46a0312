#include "chroma/measurements/three_point/block_files.hpp"

#include <utility>

#include "chroma/measurements/hadrons/momenta.hpp"
#include "io/fields/checksum.hpp"

namespace modqcd::chroma {
namespace {

/// With more, the count of paths does not fit into its 16 bits.
constexpr int longest_path = 5;
constexpr std::size_t type_bytes = 64;
constexpr int format_version = 3;

}  // namespace

BlockSettings::BlockSettings(const Element& parameters)
    : most_links(parameters.at("links_max").integer(0, longest_path)),
      longest_square(read_momentum_square(parameters.at("mom2_max"))) {
  const int version = parameters.at("version").integer();
  if (version >= 2) is_around_sink = parameters.at("use_sink_offset").boolean();
  if (version >= 3) is_canonical = parameters.at("canonical").boolean();
  if (version >= 5) {
    reverses_time = parameters.at("time_reverse").boolean();
    counts_from_source = parameters.at("translate").boolean();
  }
}

std::vector<Momentum> BlockSettings::momenta(const Momentum& of_sink) const {
  return momenta_within(longest_square, is_around_sink ? of_sink : Momentum{});
}

// The pattern is a format of printf, for the sign and the size of z, y and x in turn.
std::string BlockSettings::file_name(const Element& pattern, const Momentum& momentum) const {
  const Momentum label = is_canonical ? canonical(momentum) : momentum;
  std::string name = pattern.text();
  const auto fill_in = [&](std::initializer_list<std::string_view> forms,
                           const std::string& value) {
    const std::size_t place = name.find('%');
    for (const std::string_view form : forms) {
      if (place == std::string::npos || name.compare(place, form.size(), form) != 0) continue;
      name.replace(place, form.size(), value);
      return true;
    }
    return false;
  };
  bool is_complete = true;
  for (auto n = label.rbegin(); n != label.rend(); ++n) {
    is_complete = is_complete && fill_in({"%c"}, *n < 0 ? "-" : "+") &&
                  fill_in({"%1d", "%d", "%1i", "%i"}, std::to_string(std::abs(*n)));
  }
  if (name.find('%') != std::string::npos || (!is_complete && longest_square > 0)) {
    pattern.refuse("must have %c%1d three times, for the momentum's z, y and x, and no other %");
  }
  return name;
}

BlockFiles::BlockFiles(const BlockSettings& settings, Description description)
    : settings_(settings),
      about_(std::move(description)),
      momenta_(settings.momenta(about_.sink.momentum)) {
  for (std::size_t q = 0; q < momenta_.size(); ++q) {
    files_[settings.file_name(about_.pattern, momenta_[q])].momenta.push_back(q);
  }
}

int BlockFiles::slice_at(int place) const {
  const int times = about_.lattice[time_direction];
  const int from_source = settings_.counts_from_source ? place : place - about_.source_slice;
  return (about_.source_slice + (settings_.reverses_time ? -from_source : from_source) + times) %
         times;
}

void BlockFiles::add(const LinkPath& path, std::span<const std::complex<double>> blocks) {
  const int times = about_.lattice[time_direction];
  const bool reverses = settings_.reverses_time;
  std::vector<std::complex<double>> row(times);
  for (auto& [name, file] : files_) {
    file.content.add_shorts({static_cast<int>(path.size())});
    for (const int step : path) {
      const bool turns = reverses && step % dimensions == time_direction;
      file.content.add_shorts({turns ? step ^ dimensions : step});
    }
    for (std::size_t n = 0; n < numbered_gammas; ++n) {
      const double sign = reverses && n < numbered_gammas / 2 ? -1 : 1;  // those without γt
      for (const std::size_t q : file.momenta) {
        const auto block = blocks.subspan((n * momenta_.size() + q) * times, times);
        for (int t = 0; t < times; ++t) row[t] = sign * block[slice_at(t)];
        file.content.add_shorts({momenta_[q][0], momenta_[q][1], momenta_[q][2]});
        file.content.add_complex(row);
      }
    }
  }
  ++paths_;
}

void BlockFiles::add_footer(File& file) const {
  const auto [lx, ly, lz, lt] = about_.lattice;
  const auto [px, py, pz] = about_.sink.momentum;
  std::string type = about_.sink.type.text();
  type.resize(type_bytes);
  BinaryFile& content = file.content;
  content.add_shorts({about_.flavour, 0});
  content.add_text(type);
  content.add_shorts({about_.insertion, lx, ly, lz, lt, time_direction, 0, lt - 1});
  content.add_shorts(
      {settings_.most_links, paths_, static_cast<int>(file.momenta.size()), px, py, pz});
  content.add_integer(io::crc_of(std::as_bytes(std::span(content.bytes()))));
  content.add_shorts({0, format_version});
}

void BlockFiles::write() {
  for (auto& [name, file] : files_) {
    add_footer(file);
    write_whole_file(name, file.content.bytes());
  }
}

}  // namespace modqcd::chroma
