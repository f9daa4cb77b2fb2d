#include "elementwise/concordance.h"

#include <algorithm>
#include <utility>

#include "elementwise/lines.h"
#include "elementwise/reduce.h"
#include "elementwise/sort.h"
#include "matrix/pipeline.h"
#include "matrix/select.h"

namespace clstats {
namespace {

// A batch of x's columns on the device, with room to count their inversions.
class Scorer {
 public:
  Scorer(const Matrix& x, Range cols)
      : x_(stage_lines(x, {0, x.rows()}, cols)),
        runs_(allocate_tagged(x_, false).values),
        merged_(allocate_tagged(x_, false).values),
        tallies_(allocate_tagged(x_, false).values) {}

  static Size column_bytes(const Matrix& x) {
    return 7 * x.rows() * size_of(x.type()) + radix_sort_bytes(x.rows(), x.type(), true);
  }

  // Of the batch's columns from `first` on. y has as many, or one for all.
  Matrix scores(const Matrix& y, Size first) const {
    const Range rows{0, x_.rows()};
    const Range used{0, x_.cols() - first};
    const Size count = rows.size() * used.size();
    Context& context = x_.context();
    Kernel& merge = context.kernel(ProgramSpec().add("elementwise/sort/inversions"), "merge_runs");
    const cl_int zero = 0;
    context.fill(tallies_.buffer(), {0, count * Size{sizeof zero}}, &zero, sizeof zero);
    for (const bool decreasing : {false, true}) {
      take_from_columns(x_.block(rows, {first, x_.cols()}),
                        order_columns({{y, {decreasing, false}}}, Place::Device),
                        runs_.block(rows, used));
      Buffer from = runs_.buffer(), to = merged_.buffer();
      for (Size width = 1; width < rows.size(); width *= 2) {
        merge.bind(from, to, rows.size(), width, Size{decreasing ? 1 : -1}, tallies_.buffer())
            .launch_over(count);
        std::swap(from, to);
      }
      context.keep_in_step();
      client().check_interrupt();
    }
    return reduce(tallies_.block(rows, used), "sum", Margin::Cols, false);
  }

 private:
  Matrix x_, runs_, merged_, tallies_;
};

Matrix zero_scores(const Matrix& x, const Matrix& y, Size cols) {
  x.context().require_same(y.context());
  Matrix out = Matrix::allocate(x.kind().of(x.context().real_for(x.type())), x.cols(), cols);
  const Element zero{out.type()};
  fill(out, zero.bytes.data());
  return out;
}

void put_scores(const Matrix& out, Range rows, Range cols, const Matrix& scores) {
  assign(out, {{rows, {}}, {cols, {}}}, scores, out.type());
}

}  // namespace

Matrix concordances(const Matrix& x, const Matrix& y) {
  const bool symmetric = x.is_same_view(y);
  Matrix out = zero_scores(x, y, y.cols());
  for_each_batch(x, Scorer::column_bytes(x), [&](Range cols) {
    const Scorer scorer(x, cols);
    const Size partners = symmetric ? cols.end : y.cols();
    for (Size j = 0; j < partners; ++j) {
      const Range wanted{symmetric ? std::max(j, cols.begin) : cols.begin, cols.end};
      const Range column{j, j + 1};
      const Matrix scores =
          scorer.scores(y.block({0, y.rows()}, column), wanted.begin - cols.begin);
      put_scores(out, wanted, column, scores);
      if (symmetric) put_scores(out, column, wanted, scores);
      const double share = static_cast<double>(cols.begin * partners + cols.size() * (j + 1)) /
                           static_cast<double>(x.cols() * partners);
      client().report_progress(share);
    }
  });
  return out;
}

Matrix paired_concordances(const Matrix& x, const Matrix& y) {
  Matrix out = zero_scores(x, y, 1);
  for_each_batch(x, Scorer::column_bytes(x), [&](Range cols) {
    put_scores(out, cols, {0, 1}, Scorer(x, cols).scores(y.block({0, y.rows()}, cols), 0));
  });
  return out;
}

}  // namespace clstats
