// Entry points for element-wise functions, reductions and products.
#include "elementwise/map.h"
#include "elementwise/reduce.h"
#include "elementwise/scan.h"
#include "elementwise/transpose.h"
#include "elementwise/which.h"
#include "matrix/copy.h"
#include "r/boundary.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

std::vector<Matrix> matrices_from_r(SEXP list) {
  std::vector<Matrix> all;
  all.reserve(XLENGTH(list));
  for (R_xlen_t k = 0; k < XLENGTH(list); ++k) all.push_back(from_r<Matrix>(VECTOR_ELT(list, k)));
  return all;
}

Matrix cpp_map(const std::string& name, SEXP operands, DType type, Size rows, Size cols) {
  return map(name, matrices_from_r(operands), type, rows, cols);
}
CLSTATS_ENTRY(cpp_map);

void cpp_map_into(const std::string& name, SEXP operands, DType type, const Matrix& out) {
  map_into(name, matrices_from_r(operands), type, out);
}
CLSTATS_ENTRY(cpp_map_into);

// A vector repeated as the columns of a matrix, or as its rows. For reading only.
Matrix cpp_broadcast(const Matrix& x, bool as_rows, Size rows, Size cols) {
  return contiguous(x).reshaped(as_rows ? 1 : rows, as_rows ? cols : 1).broadcast(rows, cols);
}
CLSTATS_ENTRY(cpp_broadcast);

Matrix cpp_reduce(const Matrix& x, const std::string& name, bool by_row, bool skip_missing) {
  return reduce(x, name, by_row ? Margin::Rows : Margin::Cols, skip_missing);
}
CLSTATS_ENTRY(cpp_reduce);

double cpp_reduce_all(const Matrix& x, const std::string& name, bool skip_missing) {
  return reduce_all(x, name, skip_missing);
}
CLSTATS_ENTRY(cpp_reduce_all);

Matrix cpp_scan(const Matrix& x, const std::string& name) { return scan(x, name); }
CLSTATS_ENTRY(cpp_scan);

SEXP cpp_which(const Matrix& x, bool keeps_na) {
  const std::vector<Size> positions = which(x, keeps_na);
  SEXP out = allocate_vector(REALSXP, static_cast<Size>(positions.size()));
  std::transform(positions.begin(), positions.end(), REAL(out),
                 [](Size at) { return at < 0 ? NA_REAL : static_cast<double>(at + 1); });
  return out;
}
CLSTATS_ENTRY(cpp_which);

Matrix cpp_transpose(const Matrix& x) { return transpose(x); }
CLSTATS_ENTRY(cpp_transpose);

Matrix cpp_product(const Matrix& a, bool a_transposed, const Matrix& b, bool b_transposed,
                   DType type, double alpha) {
  return product({a, a_transposed}, {b, b_transposed}, type, alpha);
}
CLSTATS_ENTRY(cpp_product);

void cpp_gemm(const Matrix& a, bool a_transposed, const Matrix& b, bool b_transposed, DType type,
              double alpha, const Matrix& c, double beta) {
  gemm({a, a_transposed}, {b, b_transposed}, c, type, alpha, beta);
}
CLSTATS_ENTRY(cpp_gemm);

}  // namespace
}  // namespace clstats
