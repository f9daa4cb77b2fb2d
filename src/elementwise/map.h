// Element-wise functions of matrices, by the names in functions.cpp.
#pragma once

#include "elementwise/step.h"

namespace clstats {

// A new matrix of this shape, to which up to three operands are recycled. They are converted to
// `type`, or to the wider one that the function needs. The result lies on the device if any
// operand does, and is a triangle if they are triangles and scalars. It may be deferred, and so
// may they.
Matrix deferred_map(const std::string& name, const std::vector<Matrix>& operands, DType type,
                    Size rows, Size cols);

// The same, settled.
Matrix map(const std::string& name, const std::vector<Matrix>& operands, DType type, Size rows,
           Size cols);

// The same, written over `out` through the write gate. It may be an operand.
void map_into(const std::string& name, const std::vector<Matrix>& operands, DType type,
              const Matrix& out);

// Runs a step, which has had this many `evaluations`, with those that fuse with it. `out` has its
// type and shape, and is new or has passed the write gate.
void evaluate(const Step& step, Size evaluations, const Matrix& out);

// A new device matrix with the chosen elements of a lazy step.
Matrix evaluate(const Step& step, const Selection& selection);

class Expression;

// A new device matrix with the one element on the diagonal of an expression of triangles.
Matrix evaluate_diagonal(const Expression& expression);

}  // namespace clstats
