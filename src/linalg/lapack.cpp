// The only file outside r/ with a header of R, and it takes only the Fortran prototypes.
#include "linalg/lapack.h"

#include <algorithm>
#include <cmath>

#include "runtime/error.h"

// R before 4.3 passes the lengths of Fortran strings only on request. Without STRICT_R_HEADERS it
// defines Calloc, Realloc and Free, which would reach the files after this one in the unity unit.
#ifndef USE_FC_LEN_T
#define USE_FC_LEN_T
#endif
#ifndef STRICT_R_HEADERS
#define STRICT_R_HEADERS
#endif
#include <R_ext/Lapack.h>

namespace clstats::lapack {
namespace {

void require_convergence(int info) {
  if (info != 0) throw Error(ErrorKind::Convergence, "The iteration did not converge.");
}

}  // namespace

double laed4(Size n, Size k, const double* d, const double* z, double rho, double* delta) {
  const auto order = static_cast<int>(n);
  const auto number = static_cast<int>(k + 1);
  double root = 0;
  int info = 0;
  F77_CALL(dlaed4)(&order, &number, d, z, delta, &rho, &root, &info);
  require_convergence(info);
  return root;
}

void lasq1(Size n, double* d, double* e) {
  const auto order = static_cast<int>(n);
  std::vector<double> work(4 * n);
  int info = 0;
  F77_CALL(dlasq1)(&order, d, e, work.data(), &info);
  require_convergence(info);
}

void sterf(Size n, double* d, double* e) {
  const auto order = static_cast<int>(n);
  int info = 0;
  // dsterf works with squares, and where those underflow even the largest values lose digits.
  if (std::any_of(e, e + n - 1, [](double x) { return x != 0 && std::abs(x) < 0x1p-200; })) {
    const int one = 1;
    double unused = 0;
    F77_CALL(dsteqr)("N", &order, d, e, &unused, &one, &unused, &info FCONE);
  } else {
    F77_CALL(dsterf)(&order, d, e, &info);
  }
  require_convergence(info);
}

std::vector<double> steqr(Size n, double* d, double* e) {
  const auto order = static_cast<int>(n);
  std::vector<double> vectors(n * n);
  std::vector<double> work(2 * n);
  int info = 0;
  F77_CALL(dsteqr)("I", &order, d, e, vectors.data(), &order, work.data(), &info FCONE);
  require_convergence(info);
  std::reverse(d, d + n);
  for (Size k = 0; k < n / 2; ++k) {
    double* column = vectors.data() + k * n;
    std::swap_ranges(column, column + n, vectors.data() + (n - 1 - k) * n);
  }
  return vectors;
}

void orthonormalise(Size n, double* a) {
  const auto order = static_cast<int>(n);
  std::vector<double> taus(n);
  std::vector<double> work(n);
  std::vector<double> signs(n);
  int info = 0;
  F77_CALL(dgeqr2)(&order, &order, a, &order, taus.data(), work.data(), &info);
  for (Size k = 0; k < n; ++k) signs[k] = a[k + k * n] < 0 ? -1 : 1;
  F77_CALL(dorg2r)(&order, &order, &order, a, &order, taus.data(), work.data(), &info);
  for (Size k = 0; k < n * n; ++k) a[k] *= signs[k / n];
}

}  // namespace clstats::lapack
