// Cuppen's divide and conquer for a symmetric tridiagonal matrix (LAPACK's stedc). The host solves
// the leaves and deflates, and the device multiplies the eigenvectors. A GPU with double precision
// also solves the secular equations.
#pragma once

#include <vector>

#include "linalg/secular.h"

namespace clstats {

// Whether the device should find the values. Its kernels need double precision. On a CPU, and for
// small problems, the host is as quick and builds no program.
bool solves_tridiagonal(const Context& context, Size order);

// The `wanted` largest eigenvalues, and their vectors in a matrix of this kind. The largest
// element is about 1.
Eigenpairs tridiagonal_eigen(std::vector<double> diagonal, std::vector<double> off_diagonal,
                             Kind kind, Size wanted);

}  // namespace clstats
