// The routines of R's LAPACK that solve small and reduced problems on the host. None uses the BLAS
// beyond single vectors, and all are safe on any thread.
#pragma once

#include <cstddef>

#include "runtime/error.h"

extern "C" {
// One root of a secular equation.
void dlaed4_(const int* n, const int* i, const double* d, const double* z, double* delta,
             const double* rho, double* root, int* info);
// The singular values of a bidiagonal matrix.
void dlasq1_(const int* n, double* d, double* e, double* work, int* info);
// The eigenvalues of a tridiagonal matrix, without and with vectors.
void dsterf_(const int* n, double* d, double* e, int* info);
void dsteqr_(const char* vectors, const int* n, double* d, double* e, double* z, const int* ldz,
             double* work, int* info, std::size_t vectors_length);
}

namespace clstats {

inline void require_convergence(int info) {
  if (info != 0) throw Error(ErrorKind::Convergence, "The iteration did not converge.");
}

}  // namespace clstats
