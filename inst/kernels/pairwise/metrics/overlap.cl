// Binary distance from products: a.b counts the columns where both are set, and |a|^2 those where a
// is. All of that is exact.
//
// Layout   As in binary.cl.
// Edges    A row with a value that is not finite has no length, so its pairs are UNSERVED.

INLINE lanes finish(const Metric* metric, State both, int i, int j) {
  const lanes either = LOAD_LANES(metric->x_norms + i) + metric->y_norms[j] - both;
  return either >= 0 ? (either - both) / (either > 0 ? either : (lanes)1) : UNSERVED;
}
