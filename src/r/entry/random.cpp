// Entry points for random streams and what is drawn from them.
#include "r/boundary.h"
#include "random/draws.h"
#include "random/fisher.h"
#include "random/qqnorm.h"
#include "random/sample.h"
#include "random/streams.h"
#include "random/variates.h"
#include "runtime/host_memory.h"

namespace clstats {
namespace {

// The states of `count` streams, by columns, and the state of the next one.
SEXP cpp_create_streams(const std::vector<int>& seed, Size count) {
  // The states, and the matrix that holds them twice.
  require_host_memory(static_cast<double>(3 * count * kStateLength * size_of(DType::Integer)),
                      "The matrix of streams", "Ask for fewer.");
  const Rcpp::Shield<SEXP> states(allocate_vector(INTSXP, count * kStateLength));
  StreamState first{};
  std::copy_n(seed.begin(), kStateLength, first.begin());
  const StreamState next = create_streams(first, count, INTEGER(states));
  return list_of({static_cast<SEXP>(states), to_r(std::vector<int>(next.begin(), next.end()))});
}
CLSTATS_ENTRY(cpp_create_streams);

// From 1, or 0 if all are valid.
double cpp_invalid_state(const Matrix& states) {
  return static_cast<double>(find_invalid_state(states) + 1);
}
CLSTATS_ENTRY(cpp_invalid_state);

Matrix cpp_allocate_draws(Kind kind, Size rows, Size cols) {
  return Matrix::allocate(kind, rows, cols, Layout::Dense,
                          "Remove device objects, or draw fewer numbers at a time.");
}
CLSTATS_ENTRY(cpp_allocate_draws);

// `first` and `second` are the law's parameters, as R's own function for it takes them.
Matrix cpp_fill_random(const Matrix& out, const std::string& law, double first, double second,
                       const Matrix& states, Size grid_rows) {
  return fill_random(out,
                     law == "normal"        ? Distribution::normal(first, second)
                     : law == "exponential" ? Distribution::exponential(first)
                                            : Distribution::uniform(first, second, out.type()),
                     states, grid_rows);
}
CLSTATS_ENTRY(cpp_fill_random);

std::vector<Matrix> parameters_from_r(SEXP list) {
  std::vector<Matrix> all;
  all.reserve(XLENGTH(list));
  for (R_xlen_t k = 0; k < XLENGTH(list); ++k) all.push_back(from_r<Matrix>(VECTOR_ELT(list, k)));
  return all;
}

Matrix cpp_fill_variates(const Matrix& out, const std::string& law, SEXP parameters,
                         const Matrix& stream) {
  return fill_variates(out, law, parameters_from_r(parameters), stream);
}
CLSTATS_ENTRY(cpp_fill_variates);

// The same as cpp_fill_random(), for two parameters that are vectors.
Matrix cpp_fill_varying(const Matrix& out, const std::string& law, SEXP parameters,
                        const Matrix& states, Size grid_rows) {
  const DistributionType type = law == "normal"        ? DistributionType::Normal
                                : law == "exponential" ? DistributionType::Exponential
                                                       : DistributionType::Bounded;
  Distribution distribution{type};
  distribution.vectors = parameters_from_r(parameters);
  return fill_random(out, distribution, states, grid_rows);
}
CLSTATS_ENTRY(cpp_fill_varying);

// The positions, and the stream's state afterwards. `weights` may be NULL.
SEXP cpp_sample(Size population, Size size, bool replace, SEXP weights, double total,
                const Matrix& stream) {
  std::optional<Weights> given;
  if (weights != R_NilValue) given = Weights{from_r<Matrix>(weights), total};
  const Sample drawn = sample(population, size, replace, given, stream);
  const Rcpp::RObject positions = to_r(drawn.positions);
  return list_of({positions, to_r(drawn.stream)});
}
CLSTATS_ENTRY(cpp_sample);

// The threshold, and the count of statistics at or below it. The last two arguments may be NULL.
std::vector<double> cpp_fisher(const std::vector<int>& counts, Size rows, Size replicates,
                               const Matrix& states, SEXP first_substream, SEXP statistics) {
  const FisherCount result = simulate_fisher(
      {counts, rows, static_cast<Size>(counts.size()) / rows}, replicates, states,
      first_substream == R_NilValue ? std::nullopt : std::optional(from_r<Size>(first_substream)),
      statistics == R_NilValue ? std::nullopt : std::optional(from_r<Matrix>(statistics)));
  return {result.threshold, static_cast<double>(result.hits)};
}
CLSTATS_ENTRY(cpp_fisher);

Matrix cpp_normal_scores(Kind kind, Size n, double shift, double scale) {
  return normal_scores(kind, n, shift, scale);
}
CLSTATS_ENTRY(cpp_normal_scores);

}  // namespace
}  // namespace clstats
