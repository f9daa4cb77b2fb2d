// The eigenproblem of D + rho z z', for a diagonal D and rho >= 0: the merge step of divide and
// conquer, as LAPACK's laed1. The host deflates it, and a solver finds the roots of the secular
// equation that remains.
//
// It follows Gu and Eisenstat (1995): z is computed again from the roots, which makes the vectors
// orthogonal however close the roots are.
#pragma once

#include <memory>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

#include "../../inst/kernels/linalg/secular_arguments.cl"

struct Eigenpairs {
  std::vector<double> values;  // Decreasing.
  Matrix vectors;
};

// What deflation leaves of a problem of this order.
struct SecularEquation {
  Size order;
  double rho;
  std::vector<Size> elements;  // Those that take part, by increasing pole.
  std::vector<double> poles, weights;
  std::vector<GivensRotation> rotations;
};

class SecularSolver {
 public:
  virtual ~SecularSolver() = default;

  // The `wanted` largest. The whole problem that this is a part of has a norm of about 1.
  Eigenpairs solve(std::vector<double> d, std::vector<double> z, double rho, Size wanted);

 private:
  // Increasing.
  virtual std::vector<SecularRoot> find_roots(const SecularEquation& equation) = 0;

  // After find_roots(). A choice is the number of a root, or -1 minus that of a deflated element.
  virtual Matrix find_vectors(const SecularEquation& equation,
                              const std::vector<cl_int>& choices) = 0;
};

// Both give vectors of this kind. The first uses R's LAPACK. The second needs double precision, and
// serves problems up to this order.
std::unique_ptr<SecularSolver> secular_solver_on_host(Kind kind);
std::unique_ptr<SecularSolver> secular_solver_on_device(Kind kind, Size order);

}  // namespace clstats
