// Sums of products with the weights: a matrix times a vector.

typedef X State;

INLINE State start(void) { return 0; }

INLINE void add(State* sum, X value, X weight, long index, bool skip) {
  *sum = fma(value, weight, *sum);
}

INLINE void merge(State* sum, State other) { *sum += other; }

INLINE OUT finish(State sum) { return sum; }
