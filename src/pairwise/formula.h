// A metric that is given as a function of two rows: a straight-line program of element-wise
// functions and reductions, which R/dist-trace.R records and metrics/traced.cl runs.
//
// Its listing has four words for each step: a name, and three numbers, of which unused ones are -1.
// The last step is the result.
//
//   a, b             the rows' values in a column
//   scalar k         the k-th captured number
//   vector k         the k-th captured vector's value in a column
//   leading k side   the value of a (side 0) or b (1) in the k-th column. Such columns hold
//                    statistics of the rows, and are left out of the reductions.
//   sum, max, min    of the step with the first number; the second is 1 for na.rm
//   count            the columns that are not dropped
//   any other        that function of elementwise/functions.h, of the steps with these numbers
#pragma once

#include "elementwise/functions.h"
#include "runtime/program.h"

namespace clstats {

class Formula {
 public:
  // `captured` holds the scalars, and then the vectors' values for each column in turn. With
  // `drops_missing`, a column in which either row has NA is left out of every reduction.
  Formula(std::string listing, std::vector<double> captured, bool drops_missing);

  const std::string& listing() const { return listing_; }
  const std::vector<double>& captured() const { return captured_; }
  bool drops_missing() const { return drops_missing_; }
  bool fits(Size all_columns) const;

  // The same function of b and a.
  Formula exchanged() const;

  // Whether less work serves rows that are finite and not negative. That *lean* variant drops
  // nothing, and takes sum(a + b) from the rows' totals.
  bool has_lean_variant() const;

  // Whether a column takes only a few instructions, and a pair few registers.
  bool is_light(bool lean) const;

  // For a lane of State.
  Size state_bytes() const;

  // Defines what metrics/traced.cl lists.
  void add_source(ProgramSpec& spec, bool lean) const;

 private:
  enum class Role : std::uint8_t { Row, Leading, Scalar, Vector, Reduction, Count, Call };
  struct Node {
    std::string name;
    std::array<int, 3> operands{};
    Role role = Role::Call;
    bool per_column = false, per_pair = false;
  };

  void append(Node node);
  bool is_sum_of_both(const Node& node) const;
  std::vector<int> accumulated(bool lean) const;
  std::vector<int> needed_for(const std::vector<int>& results) const;
  std::vector<int> terms(bool lean) const;
  bool has_call(const std::vector<int>& results, bool (*test)(const Function&)) const;
  std::string value_of(int step, bool lean) const;
  std::string statements(const std::vector<int>& results, bool lean) const;

  std::string listing_;
  std::vector<double> captured_;
  bool drops_missing_;
  std::vector<Node> nodes_;
  Size scalars_ = 0, vectors_ = 0, leading_ = 0, leading_of_b_ = 0;
};

}  // namespace clstats
