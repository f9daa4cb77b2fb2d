// Entry point for nearest neighbours.
#include "pairwise/select_nearest.h"

#include "r/boundary.h"
#include "r/client.h"

namespace clstats {
namespace {

// The indices and the distances, as R matrices. `query` is a pointer or NULL.
SEXP cpp_knn(const Matrix& data, SEXP query, Size k, const std::string& method, double p) {
  const bool own = query == R_NilValue;
  const Matrix asked = own ? data : from_r<Matrix>(query);
  const Neighbours found = nearest_neighbours(data, own ? nullptr : &asked, k, {method, p});
  return protect_jumps([&] {
    SEXP both = PROTECT(Rf_allocVector(VECSXP, 2));
    R_xlen_t at = 0;
    for (const Matrix* part : {&found.indices, &found.distances}) {
      SEXP dim = PROTECT(Rf_allocVector(INTSXP, 2));
      INTEGER(dim)[0] = static_cast<int>(part->rows());
      INTEGER(dim)[1] = static_cast<int>(part->cols());
      SEXP values = held_vector(part->storage().host.memory);
      Rf_setAttrib(values, R_DimSymbol, dim);
      SET_VECTOR_ELT(both, at++, values);
    }
    UNPROTECT(3);
    return both;
  });
}
CLSTATS_ENTRY(cpp_knn);

}  // namespace
}  // namespace clstats
