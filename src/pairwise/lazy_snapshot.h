// A lazy matrix is saved as its recipe (see matrix/snapshot.h): its data, method and steps.
//
// A recipe is a list of nodes, the matrix itself last, each of which refers to earlier ones by
// their numbers from 0. Numbers take 8 bytes. A name or a snapshot is its length and then its
// bytes, padded to a multiple of 8. A node is its kind, rows and columns, and then
//
//   0, stored      a snapshot, which is repeated to that shape
//   1, distances   the method's name, the bits of p, whether they are transposed, and the inputs
//   2, step        the function's name, the working type, and the inputs
//   3, function    its listing, whether it drops missing values, the count and the bits of its
//                  captured numbers, and the rest as for distances
//   4, sparse      "rows" or "columns", for the lines that are compressed, the element type, and
//   the
//                  inputs: the lines' starts, indices and values
//
// where the inputs are their count and their numbers.
#pragma once

#include <string_view>

#include "matrix/matrix.h"

namespace clstats {

// Returns its length in bytes. With a null `into`, that is all it does.
Size write_recipe(const Matrix& x, char* into);

Matrix read_recipe(std::string_view recipe, Context& context);

}  // namespace clstats
