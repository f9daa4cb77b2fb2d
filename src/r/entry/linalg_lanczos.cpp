// Entry points for the Lanczos solver and the truncated SVD.
#include "elementwise/map.h"
#include "elementwise/transpose.h"
#include "matrix/copy.h"
#include "matrix/pipeline.h"
#include "matrix/sparse.h"
#include "r/boundary.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

// The numbers that come before position `end` in a fixed sequence between -1 and 1: SplitMix64
// (Steele, Lea and Flood, 2014).
Matrix cpp_fixed_noise(Size end, Size rows, Size cols, Kind kind) {
  const Matrix noise = Matrix::allocate(kind.at(Place::Host).of(DType::Double), rows, cols);
  auto* values = reinterpret_cast<double*>(noise.element(0));
  parallel_for(noise.size(), kMiB, [&](Range piece) {
    for (Size k = piece.begin; k < piece.end; ++k) {
      auto bits = static_cast<std::uint64_t>(end - k) * 0x9E3779B97F4A7C15U;
      bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
      bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
      values[k] = static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-52 - 1;
    }
  });
  return strided_as(noise, kind);
}
CLSTATS_ENTRY(cpp_fixed_noise);

// Those of a sparse matrix come from its compressed columns, or each block would pass all entries.
Matrix copy_columns(const Matrix& x, Range cols, Kind kind) {
  const Range rows{0, x.rows()};
  if (Sparse::of(x) == nullptr) return copy_as(x.block(rows, cols), kind);
  return transpose(copy_as(transpose(x).block(cols, rows), kind));
}

// Adds to `gram` the cross-product of the columns of x, or `of_rows`. The columns are first centred
// and scaled by those of the two pointers that are not NULL. x may be lazy, and stays so.
void cpp_add_gram(const Unsettled& x, bool of_rows, SEXP centres, SEXP scales, const Matrix& gram) {
  if (!is_lazy(x)) settle(x);
  const Kind kind = gram.kind().at(Place::Device);
  const Size length = of_rows ? x.cols() : x.rows(), order = gram.rows();
  const Size step = block_shape(x.context(), order, length, 2 * size_of(kind.type)).cols;
  for (Size first = 0; first < length; first += step) {
    const Range lines = part(first, step, length), all{0, order};
    const Range cols = of_rows ? lines : all;
    const Matrix block =
        of_rows ? copy_columns(x, lines, kind) : copy_as(x.block(lines, all), kind);
    for (const auto& [name, pointer] : {std::pair{"-", centres}, {"/", scales}}) {
      if (pointer == R_NilValue) continue;
      const Matrix row = stage(from_r<Matrix>(pointer), cols, {0, 1}).transposed();
      map_into(name, {block, row.broadcast(block.rows(), block.cols())}, kind.type, block);
    }
    const ProgressShare share = ProgressShare{}.of(lines, length);
    client().part_begins = share.at(0);
    client().part_ends = share.at(1);
    const Matrix square = product({block, !of_rows}, {block, of_rows}, kind.type);
    map_into("+", {gram, square}, kind.type, gram);
    client().check_interrupt();
  }
}
CLSTATS_ENTRY(cpp_add_gram);

// The means of a sparse matrix's columns, or with `centres` their lengths about those.
std::vector<double> cpp_sparse_moments(const Staged& x, SEXP centres) {
  const Sparse flipped = Sparse::of(x)->flipped();
  return centres == R_NilValue ? line_means(flipped.rows())
                               : line_norms(flipped.rows(), from_r<std::vector<double>>(centres));
}
CLSTATS_ENTRY(cpp_sparse_moments);

}  // namespace
}  // namespace clstats
