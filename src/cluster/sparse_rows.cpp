#include "cluster/sparse_rows.h"

#include <algorithm>
#include <limits>

#include "cluster/host_values.h"
#include "matrix/sparse.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kMostExpandedElements = 4 * kMiB;

template <typename T>
Matrix host_column(const std::vector<T>& values, Kind kind) {
  Matrix column = Matrix::allocate(kind, static_cast<Size>(values.size()), 1);
  std::copy(values.begin(), values.end(), reinterpret_cast<T*>(column.element(0)));
  return column;
}

}  // namespace

void SparseRowWriter::end_row() {
  if (std::max(cols_, static_cast<Size>(values_.size())) > std::numeric_limits<cl_int>::max()) {
    throw Error(ErrorKind::Memory,
                "Clustering these sparse rows needs more than 2,147,483,647 values or columns.");
  }
  starts_.push_back(static_cast<cl_int>(values_.size()));
}

Matrix SparseRowWriter::result() const {
  const Kind whole = kind_.of(DType::Integer);
  const Compressed rows{host_column(starts_, whole), host_column(indices_, whole),
                        host_column(values_, kind_.of(DType::Double)), cols_};
  return Sparse(rows, false).result(kind_.type);
}

Compressed compressed_values(const Matrix& x) {
  const Sparse* sparse = Sparse::of(x);
  if (sparse != nullptr && x.type() == DType::Double) return sparse->rows();
  SparseRowWriter out(x.kind(), x.cols());
  const Size most = std::max<Size>(1, kMostExpandedElements / x.cols());
  for (Size top = 0; top < x.rows(); top += most) {
    const Range rows = part(top, most, x.rows());
    const std::vector<double> values = read_doubles(x.block(rows, {0, x.cols()}));
    for (Size i = 0; i < rows.size(); ++i) {
      for (Size j = 0; j < x.cols(); ++j) out.add(j, values[i + j * rows.size()]);
      out.end_row();
    }
    client().check_interrupt();
  }
  return Sparse::of(out.result())->rows();
}

}  // namespace clstats
