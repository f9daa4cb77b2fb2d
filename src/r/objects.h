// R objects as operands: which are ours, their dimnames, and plain vectors borrowed as matrices.
#pragma once

#include "r/boundary.h"

namespace clstats {

// Which of the package's virtual classes an R object has, if any.
enum class ObjectClass { Matrix, Vector, Complex, Foreign };

ObjectClass class_of(SEXP x);

inline bool is_own_object(SEXP x) { return class_of(x) != ObjectClass::Foreign; }

// NULL if the list has no such element.
SEXP named_element(SEXP list, const char* name);

// As metadata() of R/class-objects.R.
inline SEXP stored_metadata(SEXP pointer, const char* name) {
  return named_element(R_ExternalPtrTag(pointer), name);
}

// A host matrix with the values of a logical, integer or double vector, which never changes them.
Matrix borrow_vector(SEXP values, Size rows, Size cols, Context& context);

}  // namespace clstats
