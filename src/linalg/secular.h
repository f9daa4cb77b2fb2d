// The eigenproblem of D + rho z z', for a diagonal D and rho >= 0, in host memory: the merge
// step of divide and conquer, as LAPACK's laed1, with the roots of the secular equation from laed4.
//
// It follows Gu and Eisenstat (1995): z is computed again from the roots, which makes the vectors
// orthogonal however close the roots are.
#pragma once

#include <vector>

#include "runtime/size.h"

namespace clstats {

class RankOneUpdate {
 public:
  // The whole problem that this is a part of has a norm of about 1.
  RankOneUpdate(std::vector<double> d, std::vector<double> z, double rho);

  // In decreasing order.
  double value(Size k) const { return pairs_[k].value; }

  // Writes the vector of value(k). Safe on any thread.
  void write_vector(Size k, double* into) const;

 private:
  // An element of D that is an eigenvalue as it stands, or a root. A root is held as its distance
  // from the nearer pole, so that its distances from all poles are accurate.
  struct Eigenpair {
    double value;
    Size element;
    Size pole = -1;
    double shift = 0;
  };
  struct Rotation {
    Size first, second;
    double cosine, sine;
  };

  void deflate(std::vector<double>& d, std::vector<double>& z, double rho);
  std::vector<Eigenpair> find_roots(double rho);
  void refit_weights(const std::vector<Eigenpair>& roots);
  double gap(Size pole, const Eigenpair& root) const {
    return (poles_[pole] - poles_[root.pole]) - root.shift;
  }

  Size order_;
  std::vector<Size> elements_;  // Those that take part in the secular equation, by increasing pole.
  std::vector<double> poles_, weights_;
  std::vector<Rotation> rotations_;
  std::vector<Eigenpair> pairs_;
  std::vector<double> few_vectors_;  // For one or two poles, where LAPACK gives the vectors.
};

}  // namespace clstats
