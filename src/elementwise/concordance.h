// Kendall's score of two columns: their concordant pairs of rows, less their discordant ones.
//
// As in Knight's method, a merge sort counts the inversions of one column in the order of the
// other. That is done for both the increasing and the decreasing order, which are stable. A
// concordant pair is inverted in the second only, a discordant one in the first only, and a tied
// one in both or neither. So the score is the difference, and ties need no counting.
#pragma once

#include "matrix/matrix.h"

namespace clstats {

// x and y hold integer ranks. A row may be NA only in both columns of a pair, and then does not
// count. The scores are the widest reals, and in x's family.

// For each column of x, with each of y.
Matrix concordances(const Matrix& x, const Matrix& y);

// One column: for each column of x, with the same column of y.
Matrix paired_concordances(const Matrix& x, const Matrix& y);

}  // namespace clstats
