#include "chroma/measurements/gauge/random_links.hpp"

#include <cmath>
#include <complex>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

namespace modqcd::chroma {
namespace {

using Complex = std::complex<double>;
using Link = std::array<std::array<Complex, 3>, 3>;

constexpr Link unit_link{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
constexpr int link_entries = 9;

Link operator*(const Link& a, const Link& b) {
  Link product{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j)
      product[i][j] = a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j];
  }
  return product;
}

/// A product of three SU(2) matrices, each from two small angles.
Link weak_link(std::span<const double> uniform) {
  constexpr double amplitude = 0.04 * std::numbers::pi;
  constexpr double norm = 1 / std::numbers::sqrt2;
  Link link = unit_link;
  auto number = uniform.begin();
  for (const auto& [i, j] : {std::pair{0, 1}, {1, 2}, {0, 2}}) {
    const double p = amplitude * *number++;
    const double q = amplitude * *number++;
    Link factor = unit_link;
    factor[i][i] = {norm * std::cos(p), norm * std::sin(q)};
    factor[i][j] = {norm * std::cos(q), norm * std::sin(p)};
    factor[j][i] = -conj(factor[i][j]);
    factor[j][j] = conj(factor[i][i]);
    link = link * factor;
  }
  return link;
}

/// The traceless antihermitian part of a matrix of Gaussian numbers.
Link gaussian_exponent(std::span<const double> uniform) {
  const auto gaussian = [&](std::size_t row, std::size_t column) {
    const std::size_t entry = 3 * row + column;
    return std::polar(std::sqrt(-2 * std::log(uniform[2 * entry])),
                      2 * std::numbers::pi * uniform[2 * (link_entries + entry)]);
  };
  Link exponent;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) exponent[i][j] = (gaussian(i, j) - conj(gaussian(j, i))) / 2.0;
  }
  const Complex mean = (exponent[0][0] + exponent[1][1] + exponent[2][2]) / 3.0;
  for (int i = 0; i < 3; ++i) exponent[i][i] -= mean;
  return exponent;
}

/// In SU(3), from the first two columns by Gram and Schmidt.
Link with_orthonormal_columns(Link m) {
  const auto product = [&](int i, int j) {
    return conj(m[0][i]) * m[0][j] + conj(m[1][i]) * m[1][j] + conj(m[2][i]) * m[2][j];
  };
  const auto normalise = [&](int column) {
    const double length = std::sqrt(product(column, column).real());
    for (auto& row : m) row[column] /= length;
  };
  normalise(0);
  const Complex overlap = product(0, 1);
  for (auto& row : m) row[1] -= overlap * row[0];
  normalise(1);
  for (int i = 0; i < 3; ++i) {
    m[i][2] = conj(m[(i + 1) % 3][0] * m[(i + 2) % 3][1] - m[(i + 2) % 3][0] * m[(i + 1) % 3][1]);
  }
  return m;
}

/// The exponential's series ends so early that its order, and the way back to SU(3), are part of
/// the result.
Link disordered_link(std::span<const double> uniform) {
  constexpr int last_order = 12;
  const Link exponent = gaussian_exponent(uniform);
  Link sum = unit_link;
  for (int order = last_order; order > 0; --order) {
    sum = exponent * sum;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) sum[i][j] = unit_link[i][j] + sum[i][j] / (1.0 * order);
    }
  }
  return with_orthonormal_columns(sum);
}

}  // namespace

int draws_of(RandomLinks kind) {
  return dimensions * (kind == RandomLinks::weak ? 6 : 4 * link_entries);
}

SiteRecords random_links(RandomLinks kind, const Generator& generator, const Coordinate& lattice,
                         const Box& box) {
  std::vector<Generator> fields(draws_of(kind));
  for (int draw = 0; draw < std::ssize(fields); ++draw)
    fields[draw] = generator.after(draw, lattice);

  SiteRecords records(box, dimensions * sizeof(Link));
  std::vector<double> uniform(fields.size() / dimensions);
  for (SiteIndex site = 0; site < box.sites(); ++site) {
    Coordinate x = canonical_coordinate(site, box.extents);
    for (int mu = 0; mu < dimensions; ++mu) x[mu] += box.origin[mu];
    auto field = fields.begin();
    for (int mu = 0; mu < dimensions; ++mu) {
      for (double& number : uniform) number = field++->at(x, lattice);
      records.as<Link>()[dimensions * site + mu] =
          kind == RandomLinks::weak ? weak_link(uniform) : disordered_link(uniform);
    }
  }
  return records;
}

}  // namespace modqcd::chroma
