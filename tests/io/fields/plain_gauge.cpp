#include "io/fields/plain_gauge.hpp"

#include <algorithm>
#include <cstdint>
#include <random>
#include <sstream>

namespace modqcd::test {
namespace {

using Link = PlainLinks::Link;

Link times(const Link& a, const Link& b) {
  Link c{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) c[i][j] += a[i][k] * b[k][j];
    }
  }
  return c;
}

Link adjoint(const Link& a) {
  Link c{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) c[i][j] = std::conj(a[j][i]);
  }
  return c;
}

double normalised_trace(const Link& a) {
  return (a[0][0] + a[1][1] + a[2][2]).real() / 3;
}

/// A product of random matrices from the three SU(2) subgroups.
Link random_link(std::mt19937& engine) {
  std::uniform_real_distribution angle(0.0, 6.0);
  Link link{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const double mixing = angle(engine) / 4;
    const auto a = std::polar(std::cos(mixing), angle(engine));
    const auto b = std::polar(std::sin(mixing), angle(engine));
    Link rotation{};
    rotation[i][i] = a;
    rotation[i][j] = b;
    rotation[j][i] = -std::conj(b);
    rotation[j][j] = std::conj(a);
    rotation[k][k] = 1;
    link = times(link, rotation);
  }
  return link;
}

template <class Real>
void append(Real value, std::endian byte_order, std::string& data, std::uint32_t& checksum) {
  for (const auto word : std::bit_cast<std::array<std::uint32_t, sizeof(Real) / 4>>(value)) {
    checksum += word;
  }
  auto bytes = std::bit_cast<std::array<char, sizeof(Real)>>(value);
  if (byte_order != std::endian::native) std::ranges::reverse(bytes);
  data.append(bytes.data(), bytes.size());
}

}  // namespace

PlainLinks::PlainLinks(const Coordinate& extents) : lattice(extents), links(4 * volume(extents)) {
  std::mt19937 engine(1);
  std::ranges::generate(links, [&] { return random_link(engine); });
}

Link& PlainLinks::at(const Coordinate& x, int mu) {
  return links[4 * canonical_index(x, lattice) + mu];
}

const Link& PlainLinks::at(const Coordinate& x, int mu) const {
  return links[4 * canonical_index(x, lattice) + mu];
}

double PlainLinks::plaquette() const {
  const auto next = [&](Coordinate x, int mu) {
    x[mu] = (x[mu] + 1) % lattice[mu];
    return x;
  };
  double sum = 0;
  for (SiteIndex site = 0; site < volume(lattice); ++site) {
    const Coordinate x = canonical_coordinate(site, lattice);
    for (int mu = 0; mu < 4; ++mu) {
      for (int nu = mu + 1; nu < 4; ++nu) {
        const Link out = times(at(x, mu), at(next(x, mu), nu));
        const Link back = times(adjoint(at(next(x, nu), mu)), adjoint(at(x, nu)));
        sum += normalised_trace(times(out, back));
      }
    }
  }
  return sum / static_cast<double>(6 * volume(lattice));
}

double PlainLinks::link_trace() const {
  double sum = 0;
  for (const Link& link : links) sum += normalised_trace(link);
  return sum / static_cast<double>(links.size());
}

std::string nersc_file(const PlainLinks& field, const NerscStyle& style) {
  std::string data;
  std::uint32_t checksum = 0;
  for (const Link& link : field.links) {
    for (int element = 0; element < 3 * style.rows; ++element) {
      const auto z = link[element / 3][element % 3];
      for (const double part : {z.real(), z.imag()}) {
        if (style.bits == 64) append(part, style.byte_order, data, checksum);
        if (style.bits == 32) append(static_cast<float>(part), style.byte_order, data, checksum);
      }
    }
  }
  // A test may plant a NaN in the links, which must not spoil the header.
  const auto finite = [](double x) { return std::isfinite(x) ? x : 0; };
  std::ostringstream header;
  header.precision(10);
  header << "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE" << (style.rows == 3 ? "_3x3\n" : "\n");
  for (int mu = 0; mu < 4; ++mu) {
    header << "DIMENSION_" << mu + 1 << " = " << field.lattice[mu] << '\n';
  }
  header << "PLAQUETTE = " << finite(field.plaquette()) << '\n';
  header << "LINK_TRACE = " << finite(field.link_trace()) << '\n';
  header << "CHECKSUM = " << std::hex << checksum << '\n';
  if (!style.floating_point.empty()) header << "FLOATING_POINT = " << style.floating_point << '\n';
  return header.str() + "END_HEADER\n" + data;
}

std::string with_line(std::string file, const std::string& key, const std::string& line) {
  const auto start = file.find('\n' + key) + 1;
  return file.replace(start, file.find('\n', start) + 1 - start, line.empty() ? "" : line + '\n');
}

}  // namespace modqcd::test
