// The routines of R's LAPACK that solve small and reduced problems on the host. All but the last
// use the BLAS only on single vectors, and are safe on any thread. Each throws if it does not
// converge.
//
// `d` is the diagonal of a matrix of order n, and `e` is its off-diagonal, which is destroyed.
#pragma once

#include <vector>

#include "runtime/size.h"

namespace clstats {

namespace lapack {

// Root k, from 0, of the secular equation of diag(d) + rho z z'. For n > 2 `delta` receives
// d - root, and otherwise the eigenvector.
double laed4(Size n, Size k, const double* d, const double* z, double rho, double* delta);

// Overwrites d with the singular values of a bidiagonal matrix, decreasing (dqds). `e` has room
// for n elements.
void lasq1(Size n, double* d, double* e);

// Overwrites d with the eigenvalues of a symmetric tridiagonal matrix, increasing.
void sterf(Size n, double* d, double* e);

// The same but decreasing, and returns the eigenvectors as the columns of an n by n matrix.
std::vector<double> steqr(Size n, double* d, double* e);

// Overwrites an n by n matrix with the Q of its QR factorisation, where R's diagonal is not
// negative (geqr2 and org2r).
void orthonormalise(Size n, double* a);

}  // namespace lapack

}  // namespace clstats
