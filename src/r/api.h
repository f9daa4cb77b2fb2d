// The C API: the functions that other packages reach through inst/include and R_GetCCallable().
#pragma once

#include "r/boundary.h"

namespace clstats {

void register_api();

// Answers another package's request for a view of x, once R has checked the object.
void grant_loan(const Matrix& x, SEXP request_pointer);

}  // namespace clstats
