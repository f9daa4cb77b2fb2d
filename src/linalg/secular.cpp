#include "linalg/secular.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clstats {
namespace {

constexpr double kDeflationTolerance = 0x1p-51;

struct Eigenvalue {
  double value;
  cl_int choice;  // As find_vectors() takes it.
};

// Deflation (laed2) sets aside the elements with a negligible weight, and one of each two that
// nearly coincide, after a Givens rotation has moved its weight into the other.
SecularEquation deflate(std::vector<double>& d, std::vector<double>& z, double rho,
                        std::vector<Eigenvalue>& deflated) {
  SecularEquation out{static_cast<Size>(d.size()), rho, {}, {}, {}, {}};
  std::vector<Size> increasing(out.order);
  std::iota(increasing.begin(), increasing.end(), 0);
  std::stable_sort(increasing.begin(), increasing.end(),
                   [&d](Size a, Size b) { return d[a] < d[b]; });

  for (const Size k : increasing) {
    if (rho * std::abs(z[k]) <= kDeflationTolerance) {
      deflated.push_back({d[k], static_cast<cl_int>(-1 - k)});
      continue;
    }
    if (!out.elements.empty()) {
      const Size last = out.elements.back();
      const double length = std::hypot(z[last], z[k]);
      const double c = z[k] / length;
      const double s = -z[last] / length;
      const double spacing = d[k] - d[last];
      if (std::abs(spacing * c * s) <= kDeflationTolerance) {
        out.rotations.push_back({last, k, c, s});
        deflated.push_back({d[last] + spacing * s * s, static_cast<cl_int>(-1 - last)});
        d[k] -= spacing * s * s;
        z[k] = length;
        out.elements.pop_back();
      }
    }
    out.elements.push_back(k);
  }
  for (const Size k : out.elements) {
    out.poles.push_back(d[k]);
    out.weights.push_back(z[k]);
  }
  return out;
}

}  // namespace

Eigenpairs SecularSolver::solve(std::vector<double> d, std::vector<double> z, double rho,
                                Size wanted) {
  const double square = std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
  for (double& element : z) element /= std::sqrt(square);
  std::vector<Eigenvalue> all;
  const SecularEquation equation = deflate(d, z, rho * square, all);
  cl_int number = 0;
  for (const SecularRoot& root : find_roots(equation)) {
    all.push_back({equation.poles[root.pole] + root.shift, number++});
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Eigenvalue& a, const Eigenvalue& b) { return a.value > b.value; });

  std::vector<double> values(wanted);
  std::vector<cl_int> choices(wanted);
  for (Size k = 0; k < wanted; ++k) {
    values[k] = all[k].value;
    choices[k] = all[k].choice;
  }
  return {values, find_vectors(equation, choices)};
}

}  // namespace clstats
