// Random permutations from R's generator, as sample.int() draws them, in a third of its time.
#include <R_ext/Random.h>

#include "r/boundary.h"
#include "runtime/client.h"

namespace clstats {
namespace {

constexpr Size kDrawsBetweenChecks = Size{1} << 22;

// R_unif_index() of the kind "Rejection" makes such a number until one is in range. Most of its
// time goes to finding `bits` anew for each.
Size random_bits(int bits) {
  Size value = 0;
  for (int have = 0; have <= bits; have += 16) {
    value = value << 16 | static_cast<Size>(unif_rand() * 65536);
  }
  return value & ((Size{1} << bits) - 1);
}

// Draws all of `left` without replacement, which spoils it.
void shuffle(std::vector<int>& left, int* to, bool by_rejection) {
  auto count = static_cast<Size>(left.size());
  int bits = 31;
  while (count > 0) {
    while (bits > 0 && Size{1} << (bits - 1) >= count) --bits;
    const Size drawn = by_rejection ? random_bits(bits)
                                    : static_cast<Size>(R_unif_index(static_cast<double>(count)));
    // Without a branch, which could not be predicted: a rejected draw moves the last onto itself.
    const Size accepted = drawn < count ? 1 : 0, chosen = std::min(drawn, count - 1);
    *to = left[chosen];
    left[chosen] = left[count - 1];
    to += accepted;
    count -= accepted;
  }
}

// A matrix whose `count` columns are permutations of `items`.
SEXP cpp_shuffles(const std::vector<int>& items, Size count, bool by_rejection) {
  const auto n = static_cast<Size>(items.size());
  const Rcpp::Shield<SEXP> orders(allocate_vector(INTSXP, count * n));
  Rf_setAttrib(orders, R_DimSymbol,
               to_r(std::vector{static_cast<int>(n), static_cast<int>(count)}));
  int* const first = INTEGER(orders);
  std::vector<int> left(items.size());
  const Size batch = ceil_div(kDrawsBetweenChecks, n + 1);
  for (Size done = 0; done < count; done += batch) {
    if (done > 0) client().check_interrupt();
    protect_jumps([&] {
      GetRNGstate();
      for (Size k = done; k < std::min(done + batch, count); ++k) {
        std::copy(items.begin(), items.end(), left.begin());
        shuffle(left, first + k * n, by_rejection);
      }
      PutRNGstate();
      return R_NilValue;
    });
  }
  return orders;
}
CLSTATS_ENTRY(cpp_shuffles);

}  // namespace
}  // namespace clstats
