// The eigenproblem of D + rho w w', after deflation (the jobs of LAPACK's laed4 and laed3). The
// `count` poles, which are D's diagonal, increase strictly, and w has a length of at most 1.
//
// Layout   `equation` has the poles, and then the weights w.
// Launch   Unless stated, 1-D, a group for each root, weight or vector from `first` on.
// Options  REAL: the type of the vectors. All else is double.

#define MOST_ITERATIONS 160
#define BEFORE_BISECTION 16

DEFINE_GROUP_TOTAL(group_sum, double, +)
DEFINE_GROUP_TOTAL(group_sums, double4, +)
DEFINE_GROUP_TOTAL(group_product, double, *)

// Root k of 1 / rho + sum of w^2 / (pole - x) lies between poles k and k + 1, at a distance t from
// the nearer. Each step fits a function with only these two poles to the value, and to the slopes
// of the sums on either side (Li's "middle way"). The root stays in a bracket, and after a while
// every other step halves the bracket's logarithm, so the iteration always ends in time.
__kernel IN_GROUPS void find_roots(__global const double* equation, long count, double rho,
                                   __global SecularRoot* roots, long first) {
  __local double4 shared[GROUP + SPAN];
  __global const double* weights = equation + count;
  const int k = first + get_group_id(0);
  // The last root is at most rho past its pole, and gets a further one without weight.
  const double spacing = k + 1 < count ? equation[k + 1] - equation[k] : 4 * rho;
  int pole = k, iteration = 0;
  double side = 1, t = spacing / 2, low = 0, high = t;
  bool done;
  do {
    const double origin = equation[pole];
    double4 sums = 0;  // Left and right of the root, and their slopes.
#pragma nounroll
    for (int i = get_local_id(0); i < count; i += GROUP) {
      const double quotient = weights[i] / ((equation[i] - origin) - side * t);
      const double left = i <= k ? quotient : 0, right = i <= k ? 0 : quotient;
      sums = fma((double4)(left, right, left, right),
                 (double4)(weights[i], weights[i], quotient, quotient), sums);
    }
    sums = group_sums(sums, shared);
    double value = 1 / rho + sums.x + sums.y;
    if (iteration == 0) {
      side = value < 0 ? -1 : 1;
      pole += value < 0;
      low = weights[pole] * weights[pole] / (2 / rho + 4 / spacing);
    }
    value *= side;
    low = value < 0 ? t : low;
    high = value < 0 ? high : t;

    const double near = t * (side > 0 ? sums.z : sums.w);
    const double far = (spacing - t) * (side > 0 ? sums.w : sums.z);
    const double c = value + near - far;
    const double a = c * spacing + t * near + (spacing - t) * far, b = t * near * spacing;
    const double radical = sqrt(fabs(a * a - 4 * c * b));
    const double fitted = (a > 0 ? 2 * b : a - radical) / (a > 0 ? a + radical : 2 * c);

    done = fabs(value) <= 4 * DBL_EPSILON * (1 / rho - sums.x + sums.y) ||
           high - low <= 2 * DBL_EPSILON * high || ++iteration == MOST_ITERATIONS;
    const bool bisects = !done && iteration > BEFORE_BISECTION && iteration % 2 == 0;
    t = fitted > low && fitted < high && !bisects ? fitted : done ? t : sqrt(low * high);
  } while (!done);
  if (get_local_id(0) == 0) {
    roots[k].pole = pole;
    roots[k].shift = side * t;
  }
}

// The weights, up to a common factor, for which the computed roots are exact (Loewner's formula).
__kernel IN_GROUPS void refit_weights(__global double* equation, long count,
                                      __global const SecularRoot* roots, long first) {
  __local double shared[GROUP + SPAN];
  const int i = first + get_group_id(0);
  const double pole = equation[i];
  double product = 1;
#pragma nounroll
  for (int k = get_local_id(0); k < count; k += GROUP) {
    const double gap = (pole - equation[roots[k].pole]) - roots[k].shift;
    product *= gap / (k == i ? -1 : pole - equation[k]);
  }
  product = group_product(product, shared);
  if (get_local_id(0) == 0) equation[count + i] = copysign(sqrt(product), equation[count + i]);
}

// The vectors, of `order` elements, before deflation's rotations. `places` has each element's pole,
// or -1. Then it has each vector's root, or if that is deflated -1 minus its element.
__kernel IN_GROUPS void write_vectors(__global const double* equation, long count,
                                      __global const SecularRoot* roots, __global const int* places,
                                      long order, __global REAL* vectors, long first) {
  __local double shared[GROUP + SPAN];
  const long k = first + get_group_id(0);
  const int root = places[order + k];
  const double origin = root < 0 ? 0 : equation[roots[root].pole];
  const double shift = root < 0 ? 0 : roots[root].shift;
#define COMPONENT(i) (equation[count + (i)] / ((equation[i] - origin) - shift))

  double square = 0;
#pragma nounroll
  for (int i = get_local_id(0); i < (root < 0 ? 0 : count); i += GROUP) {
    const double component = COMPONENT(i);
    square = fma(component, component, square);
  }
  const double scale = 1 / sqrt(group_sum(square, shared));
#pragma nounroll
  for (int i = get_local_id(0); i < order; i += GROUP) {
    const int place = places[i];
    vectors[i + k * order] = root < 0 ? i == -1 - root : place < 0 ? 0 : COMPONENT(place) * scale;
  }
}

// Undoes deflation's rotations, from the last to the first.
//
// Launch   1-D, a work-item for each of the `wanted` vectors.
__kernel IN_GROUPS void rotate_vectors(__global const GivensRotation* rotations, long count,
                                       long order, long wanted, __global REAL* vectors) {
  if (get_global_id(0) >= wanted) return;
  __global REAL* vector = vectors + get_global_id(0) * order;
  // An element that passes along a chain of rotations is not rounded on the way.
  long carried = -1;
  double carry = 0;
#pragma nounroll
  for (int k = count - 1; k >= 0; --k) {
    const GivensRotation givens = rotations[k];
    const double first = vector[givens.first];
    const double second = givens.second == carried ? carry : vector[givens.second];
    carried = givens.first;
    vector[carried] = carry = givens.cosine * first - givens.sine * second;
    vector[givens.second] = givens.sine * first + givens.cosine * second;
  }
}
