// Secular equations on the host's threads, with the roots from LAPACK's laed4.
#include <algorithm>
#include <cmath>

#include "linalg/lapack.h"
#include "linalg/secular.h"
#include "matrix/copy.h"
#include "runtime/thread_pool.h"

namespace clstats {
namespace {

// Rows of a square problem that are worth a thread.
Size secular_grain(Size order) { return std::max<Size>(1, 64 * kKiB / std::max<Size>(1, order)); }

double gap_to_root(const SecularEquation& equation, Size pole, const SecularRoot& root) {
  return (equation.poles[pole] - equation.poles[root.pole]) - root.shift;
}

class HostSecularSolver : public SecularSolver {
 public:
  explicit HostSecularSolver(Kind kind) : kind_(kind) {}

 private:
  std::vector<SecularRoot> find_roots(const SecularEquation& equation) override;
  Matrix find_vectors(const SecularEquation& equation, const std::vector<cl_int>& choices) override;
  void refit_weights(const SecularEquation& equation);
  void write_vector(const SecularEquation& equation, Size choice, double* into) const;

  Kind kind_;
  std::vector<SecularRoot> roots_;
  std::vector<double> weights_;
  std::vector<double> few_vectors_;  // For one or two poles, where LAPACK gives the vectors.
};

std::vector<SecularRoot> HostSecularSolver::find_roots(const SecularEquation& equation) {
  const auto count = static_cast<Size>(equation.poles.size());
  roots_.resize(count);
  if (count <= 2) few_vectors_.resize(count * count);
  parallel_for(count, secular_grain(count), [&](Range chunk) {
    std::vector<double> gaps(count);
    for (Size k = chunk.begin; k < chunk.end; ++k) {
      const double value = lapack::laed4(count, k, equation.poles.data(), equation.weights.data(),
                                         equation.rho, gaps.data());
      if (count <= 2) {
        std::copy(gaps.begin(), gaps.end(), few_vectors_.begin() + k * count);
        roots_[k] = {k, value - equation.poles[k]};
      } else {
        const Size pole = k + 1 < count && std::abs(gaps[k + 1]) < std::abs(gaps[k]) ? k + 1 : k;
        roots_[k] = {pole, -gaps[pole]};
      }
    }
  });
  if (count > 2) refit_weights(equation);
  return roots_;
}

// The weights, up to a common factor, for which the computed roots are exact (Loewner's formula).
void HostSecularSolver::refit_weights(const SecularEquation& equation) {
  const std::vector<double>& poles = equation.poles;
  const auto count = static_cast<Size>(poles.size());
  weights_.resize(count);
  parallel_for(count, secular_grain(count), [&](Range chunk) {
    for (Size i = chunk.begin; i < chunk.end; ++i) {
      double product = -gap_to_root(equation, i, roots_[i]);
      for (Size k = 0; k < count; ++k) {
        if (k != i) product *= gap_to_root(equation, i, roots_[k]) / (poles[i] - poles[k]);
      }
      weights_[i] = std::copysign(std::sqrt(product), equation.weights[i]);
    }
  });
}

void HostSecularSolver::write_vector(const SecularEquation& equation, Size choice,
                                     double* into) const {
  const auto count = static_cast<Size>(equation.poles.size());
  std::fill_n(into, equation.order, 0.0);
  if (choice < 0) {
    into[-1 - choice] = 1;
  } else {
    double square = 0;
    for (Size i = 0; i < count; ++i) {
      const double value = count <= 2 ? few_vectors_[choice * count + i]
                                      : weights_[i] / gap_to_root(equation, i, roots_[choice]);
      into[equation.elements[i]] = value;
      square += value * value;
    }
    const double scale = 1 / std::sqrt(square);
    for (const Size element : equation.elements) into[element] *= scale;
  }
  for (auto givens = equation.rotations.rbegin(); givens != equation.rotations.rend(); ++givens) {
    const double first = into[givens->first];
    into[givens->first] = givens->cosine * first - givens->sine * into[givens->second];
    into[givens->second] = givens->sine * first + givens->cosine * into[givens->second];
  }
}

Matrix HostSecularSolver::find_vectors(const SecularEquation& equation,
                                       const std::vector<cl_int>& choices) {
  const Size n = equation.order;
  const auto wanted = static_cast<Size>(choices.size());
  const Matrix on_host = Matrix::allocate(kind_.at(Place::Host).of(DType::Double), n, wanted);
  parallel_for(wanted, std::max<Size>(1, 256 * kKiB / n), [&](Range chunk) {
    for (Size k = chunk.begin; k < chunk.end; ++k) {
      write_vector(equation, choices[k], reinterpret_cast<double*>(on_host.element(k * n)));
    }
  });
  return copy_as(on_host, kind_);
}

}  // namespace

std::unique_ptr<SecularSolver> secular_solver_on_host(Kind kind) {
  return std::make_unique<HostSecularSolver>(kind);
}

}  // namespace clstats
