// Borrows a matrix through the package's C interface, for tools/gctorture.
#include <R_ext/Rdynload.h>
#include <clstats/api.h>

// The first element of a double gpuMatrix, or the kind of error.
SEXP first_element(SEXP x) {
  const clstats_api* api = ((clstats_api_getter)R_GetCCallable("clstats", "clstats_get_api"))();
  const clstats_view* view = api->open_view(x, 0, "double", 0);
  if (view == NULL) return Rf_mkString(api->failure_kind());
  const double value = ((const double*)view->memory)[view->offset];
  api->close_view(view);
  return Rf_ScalarReal(value);
}
