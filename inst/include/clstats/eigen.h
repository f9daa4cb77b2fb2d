// A gpuMatrix as an Eigen map, without a copy. See help("clstats-cpp").
#ifndef CLSTATS_EIGEN_H
#define CLSTATS_EIGEN_H

#include <Eigen/Core>

#include "view.h"

namespace clstats {

// T is int, float or double, and is const for a view that only reads. Throws ViewError.
template <typename T>
class EigenView {
  using Plain = Eigen::Matrix<typename std::remove_const<T>::type, Eigen::Dynamic, Eigen::Dynamic>;

 public:
  using Matrix = Eigen::Map<detail::ConstLike<T, Plain>, Eigen::Unaligned, Eigen::OuterStride<>>;

  explicit EigenView(SEXP object)
      : loan_(detail::borrow<T>(object, false)),
        matrix_(static_cast<T*>(loan_->memory) + loan_->offset, loan_->rows, loan_->cols,
                Eigen::OuterStride<>(loan_->stride)) {}
  EigenView(const EigenView&) = delete;
  EigenView& operator=(const EigenView&) = delete;

  // Valid for as long as the view is.
  Matrix& matrix() & { return matrix_; }

 private:
  detail::Loan loan_;
  Matrix matrix_;
};

}  // namespace clstats

#endif
