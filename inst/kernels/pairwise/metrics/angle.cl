// Cosine and correlation distance from products: 1 - a.b, on rows of length 1 in double.
//
// Rounding puts up to (columns + 16) 2^-53 into that, so a small result is UNSERVED.
//
// Takes    the smallest result that is served.
// Edges    A row that cannot be normalised holds NaN, and so gives NA.

INLINE lanes estimate(const Metric* metric, State product, int i, int j) { return 1 - product; }

INLINE lanes finish(const Metric* metric, State product, int i, int j) {
  const lanes distance = estimate(metric, product, i, j);
  return distance < metric->parameter ? UNSERVED : distance > 2 ? (lanes)2 : distance;
}
