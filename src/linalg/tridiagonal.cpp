// Within a block of steps the matrix is not updated. It stands for a - U Y' - X V', where U and V
// hold the block's reflections from the left and the right, and Y and X their products with the
// matrix. Two products then bring the rest up to date.
#include "linalg/tridiagonal.h"

#include <algorithm>
#include <array>

#include "linalg/strided_view.h"
#include "tile/gemm.h"

namespace clstats {
namespace {

constexpr Size kCondensedBlock = 64;

// The reflections from one side so far in this block, and their products.
struct Side {
  Grid vectors, products;
  Size count;
};

class Condenser {
 public:
  explicit Condenser(const Matrix& a)
      : group_(a.context().device().group_up_to(a.context().device().kind == "cpu" ? 16 : 256)),
        spec_(factor_program(a, "tridiagonal", group_)),
        multiply_(a.context().kernel(spec_, "multiply_vector")),
        find_reflection_(a.context().kernel(spec_, "find_reflection")),
        balance_(a.context().kernel(spec_, "balance")),
        scratch_(Matrix::allocate(a.kind(), kCondensedBlock, 1)) {}

  // Brings column j of `a` up to date from row `from` on, and reflects it from row `top` on. Adds
  // the vector and its product to `own`, without counting them.
  void step(const Grid& a, Size j, Size from, Size top, const Side& own, const Side& other) const;

  void balance(const Grid& product, const Grid& vector) const {
    bind_grids(balance_, product, product.rows, vector).launch_groups(1, group_);
  }

 private:
  void multiply(const Grid& a, const Grid& x, const Grid& y, bool subtracts) const;

  Size group_;
  ProgramSpec spec_;
  Kernel& multiply_;
  Kernel& find_reflection_;
  Kernel& balance_;
  Matrix scratch_;
};

void Condenser::multiply(const Grid& a, const Grid& x, const Grid& y, bool subtracts) const {
  if (a.rows == 0 || a.cols == 0) return;
  // Where rows lie side by side, a group takes at least 8 of them: one sector of the cache.
  const Size most = a.across == 1 ? group_ : std::max<Size>(1, group_ / 8);
  Size team = 1;
  while (team < most && 8 * team < a.cols) team *= 2;
  bind_grids(multiply_, a, a.rows, a.cols, x, y, subtracts, team)
      .launch_groups(ceil_div(a.rows, group_ / team), group_);
}

void Condenser::step(const Grid& a, Size j, Size from, Size top, const Side& own,
                     const Side& other) const {
  const Range rows{top, a.rows};
  const Range later{j + 1, a.cols};
  const Grid u = own.vectors.column(rows, own.count);
  const Grid y = own.products.column(later, own.count);

  // The two terms, each as a tall factor and a wide one.
  struct Term {
    const Grid& tall;
    const Grid& wide;
    Range done;
  };
  const std::array<Term, 2> terms{Term{own.vectors, own.products, {0, own.count}},
                                  Term{other.products, other.vectors, {0, other.count}}};
  for (const Term& term : terms) {
    multiply(term.tall.block({from, a.rows}, term.done),
             term.wide.block({j, j + 1}, term.done).transposed(), a.column({from, a.rows}, j),
             true);
  }
  if (rows.size() == 0) return;
  bind_grids(find_reflection_, a.column(rows, j), rows.size(), u).launch_groups(1, group_);

  multiply(a.block(rows, later).transposed(), u, y, false);
  for (const Term& term : terms) {
    multiply(term.tall.block(rows, term.done).transposed(), u, Grid(scratch_), false);
    multiply(term.wide.block(later, term.done), Grid(scratch_), y, true);
  }
}

Condensed condense(const Matrix& a, bool symmetric) {
  const Size n = a.rows();
  const Range all{0, n};
  const Matrix u = zeros(a.kind(), n, n);
  const Matrix y = zeros(a.kind(), n, kCondensedBlock);
  const Matrix v = symmetric ? u : zeros(a.kind(), n, n);
  const Matrix x = symmetric ? y : zeros(a.kind(), n, kCondensedBlock);
  const Condenser condenser(a);

  for (Size first = 0; first < n; first += kCondensedBlock) {
    const Range block = part(first, kCondensedBlock, n);
    Side left{Grid(u).block(all, block), Grid(y), 0};
    Side right{Grid(v).block(all, block), Grid(x), 0};
    for (Size j = block.begin; j < block.end; ++j, ++right.count) {
      condenser.step(Grid(a), j, j, symmetric ? j + 1 : j, left, right);
      const Size k = left.count++;
      if (symmetric) {
        condenser.balance(left.products.column({j + 1, n}, k), left.vectors.column({j + 1, n}, k));
      } else {
        condenser.step(Grid(a).transposed(), j, j + 1, j + 1, right, left);
      }
    }
    const Range rest{block.end, n};
    const Range done{0, block.size()};
    const Matrix trailing = a.block(rest, rest);
    gemm_resident({u.block(rest, block)}, {y.block(rest, done), true}, trailing, -1, 1);
    gemm_resident({x.block(rest, done)}, {v.block(rest, block), true}, trailing, -1, 1);
    pause_after(a.context(), block.end, n);
  }
  const Matrix right = v.block({1, n}, {0, n - 1});
  return {read_diagonal(a), symmetric ? read_diagonal(a, 1, 0) : read_diagonal(a, 0, 1),
          symmetric ? right : u, right};
}

}  // namespace

Condensed tridiagonalise(const Matrix& a) { return condense(a, true); }

Condensed bidiagonalise(const Matrix& a) { return condense(a, false); }

}  // namespace clstats
