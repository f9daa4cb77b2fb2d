// A matrix of distances that is never stored, after KeOps's LazyTensor: it keeps the rows, and
// computes whatever is asked for in the pairwise driver.
#pragma once

#include "matrix/deferred.h"
#include "pairwise/driver.h"

namespace clstats {

class LazyDistances final : public Deferred {
 public:
  // It owns x and y. Without y, the pairs are those of x's rows.
  LazyDistances(Matrix x, std::optional<Matrix> y, Metric metric, double p, bool transposed)
      : x_(std::move(x)),
        y_(std::move(y)),
        metric_(std::move(metric)),
        p_(p),
        transposed_(transposed) {}

  // A new lazy matrix.
  Matrix result() const;

  // The same with some rows and columns of a symmetric one. A pair that is on its diagonal is
  // computed as any other. Without `cols`, they are the rows, and the result is symmetric too.
  Matrix submatrix(const Index& rows, const Index* cols) const;

  const Metric& metric() const { return metric_; }
  double power() const { return p_; }
  bool is_transposed() const { return transposed_; }
  bool is_symmetric() const { return !y_; }

  // The tables whose rows stand for the matrix's rows, and for its columns.
  const Matrix& row_data() const { return transposed_ ? *y_ : x_; }
  const Matrix& col_data() const { return y_ && !transposed_ ? *y_ : x_; }

  // That of the stored matrix, whatever part is computed.
  PairwisePlan plan() const;
  PairwiseDriver driver(const Matrix& rows, const Matrix* cols, PairwisePlan plan) const;

  Matrix compute(const Matrix& x) const override;
  std::vector<Matrix> inputs() const override;
  bool is_lazy() const override { return true; }
  Matrix select(const Matrix& x, const Selection& selection) const override;
  Matrix transpose(const Matrix& x) const override;

 private:
  Matrix x_;
  std::optional<Matrix> y_;
  Metric metric_;
  double p_;
  bool transposed_;
};

// Some rows of a table: a view of a range, and otherwise a copy. Sparse rows stay sparse.
Matrix chosen_rows(const Matrix& data, const Index& index);

// As distances(), but lazy.
Matrix lazy_distances(const Matrix& x, const Matrix* y, const Metric& metric, double p);

}  // namespace clstats
