// What the formulas that tensor cores can run share: their state is the dot product a.b.
//
// Each also defines estimate(metric, product, i, j): its formula without the guard and the root.

typedef lanes State;

INLINE State start(void) { return 0; }

INLINE void add(const Metric* metric, State* state, lanes a, lanes b) {
  *state = fma(a, b, *state);
}

INLINE void fold(State* state) {}
