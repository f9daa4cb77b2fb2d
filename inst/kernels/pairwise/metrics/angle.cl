// Cosine and correlation distance from products: 1 - a.b, on rows of length 1 in double.
//
// Rounding puts a known error into that (src/pairwise/metrics.cpp), so a small result is UNSERVED.
//
// Takes    the smallest result that is served.
// Options  RESIDUES: whether the product is from those, where NaN may only mean that it has none.
// Edges    A row that cannot be normalised holds NaN, and so gives NA.

INLINE lanes estimate(const Metric* metric, State product, int i, int j) { return 1 - product; }

INLINE lanes finish(const Metric* metric, State product, int i, int j) {
  const lanes distance = estimate(metric, product, i, j);
  if (RESIDUES && ANY(isnan(distance))) return UNSERVED;
  return distance < metric->parameter ? UNSERVED : distance > 2 ? (lanes)2 : distance;
}
