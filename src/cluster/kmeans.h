// k-means by Lloyd's algorithm, with the conventions of stats::kmeans.
#pragma once

#include <functional>
#include <vector>

#include "matrix/matrix.h"

namespace clstats {

struct KmeansTask {
  Size k;
  std::vector<double> centres;  // Finite, by columns. Without any, each start is by k-means++.
  Size most_iterations, starts;
  std::function<double()> uniform;  // The next random number between 0 and 1.
};

// The best of the starts.
struct KmeansFit {
  enum class Outcome { Fitted, NotFinite, TooFewDistinct, Underflow };

  Outcome outcome = Outcome::Fitted;
  std::vector<int> labels, sizes;
  std::vector<double> centres, within;  // The last are sums of squares, as the next is.
  double total = 0;
  Size iterations = 0;  // One more than is allowed, if it has not converged.
  Size restarted = 0;   // Clusters that became empty.
};

// x has a column, and at least k rows.
KmeansFit kmeans(const Matrix& x, const KmeansTask& task);

}  // namespace clstats
