// The S4 object around an external pointer, and whether anything else can see its elements.
//
// Each object carries a token attribute. R duplicates a shared object shallowly before it calls a
// replacement method, which raises the token's reference count. Objects that R did not duplicate
// from each other, such as a view and its parent, are counted in their storage instead.
#pragma once

#include "r/boundary.h"

namespace clstats {

SEXP wrap_pointer(SEXP pointer, bool is_vector, bool is_view = false);

// A copy of `prototype` around the pointer of a complex matrix.
SEXP wrap_complex_pointer(SEXP prototype, SEXP pointer);

// The pointer of such an object.
SEXP address_slot(SEXP object);

// Whether an object that R has handed to a replacement method is the only way to its elements.
// `original` is NULL, or the object that it may be a duplicate of and that it will replace.
bool is_sole_owner(SEXP object, SEXP original);

// Makes an object and its successors count as shared.
void mark_shared(SEXP object);

// An object to take the place of `object`, with its other attributes and the class and pointer of
// `like`. It is shared if `like` is. Being new, it lacks the references that calls have left on the
// old one, for which R would duplicate it at the next assignment.
SEXP successor(SEXP object, SEXP like);

// A successor with the class of the object's present type.
SEXP retyped_successor(SEXP object, bool is_vector, bool is_view);

}  // namespace clstats
