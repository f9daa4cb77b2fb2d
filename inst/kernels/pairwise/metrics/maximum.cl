// Maximum distance: the largest |a - b|.
//
// Edges    A NaN gap is never the larger, which drops its column.

typedef lanes State;

INLINE State start(void) { return -1; }

INLINE void add(const Metric* metric, State* peak, lanes a, lanes b) {
  const lanes gap = fabs(a - b);
  *peak = gap > *peak ? gap : *peak;
}

INLINE void fold(State* state) {}

INLINE lanes finish(const Metric* metric, State peak, int i, int j) {
  return peak < 0 ? (lanes)NAN : peak;
}
