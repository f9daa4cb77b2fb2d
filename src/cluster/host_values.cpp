#include "cluster/host_values.h"

#include <algorithm>

#include "matrix/copy.h"

namespace clstats {
namespace {

template <typename T>
std::vector<T> read_as(const Matrix& x, DType type) {
  const Matrix host = contiguous(strided_as(x, x.kind().at(Place::Host).of(type)));
  const auto* first = reinterpret_cast<const T*>(host.element(host.offset()));
  return {first, first + host.size()};
}

}  // namespace

std::vector<double> read_doubles(const Matrix& x) { return read_as<double>(x, DType::Double); }

std::vector<int> read_integers(const Matrix& x) { return read_as<int>(x, DType::Integer); }

Matrix matrix_of(const std::vector<double>& values, Size rows, Kind kind) {
  const Matrix host = Matrix::allocate(kind.at(Place::Host).of(DType::Double), rows,
                                       static_cast<Size>(values.size()) / rows);
  std::copy(values.begin(), values.end(), reinterpret_cast<double*>(host.element(0)));
  return strided_as(host, kind);
}

}  // namespace clstats
