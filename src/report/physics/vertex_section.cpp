#include <fmt/format.h>

#include <Eigen/LU>
#include <array>
#include <bit>
#include <map>
#include <numbers>

#include "report/physics/recorded_jobs.hpp"
#include "report/results.hpp"
#include "report/section.hpp"

namespace modqcd::report {
namespace {

constexpr int rows = 12;
using Matrix = Eigen::Matrix<std::complex<double>, rows, rows, Eigen::RowMajor>;

/// Each matrix is stored as so many real numbers.
constexpr std::size_t matrix_size = std::size_t{2} * rows * rows;

/// The Γ(n) that are products of 0, 1, 2, 3 and 4 matrices γμ, and how many there are of each.
constexpr std::array<const char*, 5> families{"scalar", "vector", "tensor", "axial",
                                              "pseudoscalar"};
constexpr std::array<int, 5> family_sizes{1, 4, 6, 4, 1};

Slices as_reals(const std::vector<std::complex<double>>& numbers) {
  Slices reals;
  for (const std::complex<double>& z : numbers) reals.insert(reals.end(), {z.real(), z.imag()});
  return reals;
}

Matrix matrix_in(const Slices& reals, std::size_t number = 0) {
  Matrix matrix;
  const double* entry = &reals[number * matrix_size];
  for (int i = 0; i < rows * rows; ++i, entry += 2)
    matrix(i / rows, i % rows) = {entry[0], entry[1]};
  return matrix;
}

/// Rows and columns are numbered 3 × spin + colour.
Matrix matrix_of(const Gamma& gamma) {
  Matrix matrix = Matrix::Zero();
  for (int row = 0; row < rows; ++row) {
    matrix(row, 3 * gamma.column(row / 3) + row % 3) = gamma.entry_in_row(row / 3);
  }
  return matrix;
}

/// For each family, the mean of Re Tr[ Γ† (γ5 out† γ5)⁻¹ bilinear in⁻¹ ] / 12.
Slices projected_vertices(const Slices& in, const Slices& out, const Slices& bilinears) {
  const Matrix g5 = matrix_of(gamma_5);
  const Matrix barred = g5 * Matrix(matrix_in(out).adjoint()) * g5;
  const Matrix left = barred.inverse();
  const Matrix right = matrix_in(in).inverse();
  Slices projections(families.size());
  for (int n = 0; n < numbered_gammas; ++n) {
    const Matrix vertex = left * matrix_in(bilinears, n) * right;
    const int family = std::popcount(static_cast<unsigned>(n));
    projections[family] +=
        matrix_of(numbered_gamma(n)).conjugate().cwiseProduct(vertex).sum().real() /
        (rows * family_sizes[family]);
  }
  return projections;
}

/// The scalar's projection over the vector's is Z_V / Z_S, and Z_m = 1 / Z_S.
Slices z_m_times_z_v(const Slices& projections) {
  return {projections[0] / projections[1]};
}

struct Vertices {
  std::vector<double> momenta;      ///< four components each
  std::vector<std::int64_t> pairs;  ///< in and out
  std::vector<std::int64_t> lattice;
  BinnedMean legs{};
  BinnedMean bilinears{};

  [[nodiscard]] bool fits(std::size_t leg_numbers, std::size_t bilinear_numbers) const {
    const auto is_a_momentum = [&](std::size_t index) { return index < momenta.size() / 4; };
    return lattice.size() == 4 && !pairs.empty() && std::ranges::all_of(pairs, is_a_momentum) &&
           leg_numbers == momenta.size() / 4 * matrix_size &&
           bilinear_numbers == pairs.size() / 2 * numbered_gammas * matrix_size;
  }

  [[nodiscard]] Resampled projections(std::size_t pair) const {
    const std::size_t size = numbered_gammas * matrix_size;
    return derive(projected_vertices, legs.resampled(pairs[2 * pair] * matrix_size, matrix_size),
                  legs.resampled(pairs[2 * pair + 1] * matrix_size, matrix_size),
                  bilinears.resampled(pair * size, size));
  }

  [[nodiscard]] double incoming_squared(std::size_t pair, const std::vector<double>& twist) const {
    double sum = 0;
    for (std::size_t mu = 0; mu < lattice.size(); ++mu) {
      const double n = momenta[4 * pairs[2 * pair] + mu] + (mu < twist.size() ? twist[mu] : 0);
      sum += std::pow(2 * std::numbers::pi * n / static_cast<double>(lattice[mu]), 2);
    }
    return sum;
  }
};

class VertexSection : public Section {
 public:
  explicit VertexSection(const RecordedJobs& jobs) : jobs_(jobs) {}

  void add(const ListedConfiguration& configuration, const Datasets& results) override {
    for (const std::string& name : measurements_with(results, "legs")) {
      const Slices legs = as_reals(values_of<std::complex<double>>(results, name + "/legs"));
      const Slices bilinears =
          as_reals(values_of<std::complex<double>>(results, name + "/bilinears"));
      const Vertices labels{values_of<double>(results, name + "/momenta"),
                            values_of<std::int64_t>(results, name + "/pairs"),
                            values_of<std::int64_t>(results, "job/steps/lattice")};
      if (!labels.fits(legs.size(), bilinears.size())) continue;
      Vertices& vertices = all_.try_emplace(name, labels).first->second;
      if (vertices.momenta != labels.momenta || vertices.pairs != labels.pairs) continue;
      vertices.legs.add(configuration.place, {legs});
      vertices.bilinears.add(configuration.place, {bilinears});
    }
  }

  void write(Draft& draft) const override {
    std::vector<Figure> figures;
    for (const auto& [name, vertices] : all_) {
      figures.push_back(draw_vertices(name, vertices, draft.findings));
    }
    draft.page.section("Vertex functions",
                       "Each amputated vertex is projected on its own matrices Γ. That gives Z_q / "
                       "Z_Γ at the scale of the incoming momentum p, which is 1 for free quarks.",
                       figures);
  }

 private:
  [[nodiscard]] Figure draw_vertices(const std::string& name, const Vertices& vertices,
                                     Findings& findings) const {
    const std::size_t configurations = vertices.legs.sampling().configurations();
    Plot plot{name + ": " + counted(configurations, "configuration"), "(a p)²", "Z_q / Z_Γ"};
    for (const char* family : families) plot.curves.push_back({family, {}});
    for (std::size_t pair = 0; 2 * pair < vertices.pairs.size(); ++pair) {
      const double x = vertices.incoming_squared(pair, jobs_.twist_of(name));
      const std::string row = fmt::format("{:.4g}, pair [{}, {}]", x, vertices.pairs[2 * pair],
                                          vertices.pairs[2 * pair + 1]);
      const Resampled projections = vertices.projections(pair);
      findings.add({name, "Z_m Z_V", "(a p)² = " + row}, derive(z_m_times_z_v, projections));
      const std::vector<Estimate> values = projections.estimates();
      for (std::size_t i = 0; i < values.size(); ++i) {
        plot.curves[i].points.push_back({x, values[i], row});
      }
    }
    return draw(plot);
  }

  const RecordedJobs& jobs_;
  std::map<std::string, Vertices> all_;
};

}  // namespace

std::unique_ptr<Section> vertex_section(const RecordedJobs& jobs) {
  return std::make_unique<VertexSection>(jobs);
}

}  // namespace modqcd::report
