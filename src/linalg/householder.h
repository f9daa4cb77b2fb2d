// Products with Q = H1 H2 ..., where each H is a Householder reflection.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// Overwrites c with Q c, or with Q' c. The columns of `vectors` are the reflections' vectors, in
// any scale, and are zero above the diagonal. A zero column stands for the identity.
void reflect(const Matrix& vectors, const Matrix& c, bool transposed);

// The same for the vectors that lie below the diagonal of a QR factorisation.
void reflect_packed(const Matrix& packed, const Matrix& betas, const Matrix& c, bool transposed);

}  // namespace clstats
