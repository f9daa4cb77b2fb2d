// Products with Q = H1 H2 ..., where each H is a Householder reflector (LAPACK's ormqr). A block of
// reflectors is applied at once, in compact WY form (larfb).
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// Overwrites c with Q c, or with Q' c. The columns of `vectors` are the Householder vectors, in
// any scale, and are zero above the diagonal. A zero column stands for the identity.
void apply_q(const Matrix& vectors, const Matrix& c, bool transposed);

// c = Q c, for vectors that leave the first row alone and start at the second (ormtr).
void apply_q_from_second_row(const Matrix& vectors, const Matrix& c);

// As apply_q(), for the vectors that lie below the diagonal of a QR factorisation.
void apply_packed_q(const Matrix& packed, const Matrix& taus, const Matrix& c, bool transposed);

}  // namespace clstats
