// The epilogue that stores distances, in a dense matrix or a packed triangle.
//
// Layout   See StoreArguments.
// Options  OUT: the result's type.
//          REPAIR: whether to keep the results of earlier passes, and replace only UNSERVED.
// Edges    A cell that holds an UNSERVED pair is marked in `unserved`.

#define LONG_EPILOGUE
#define EPILOGUE_PARAMETERS const StoreArguments store, __global OUT *out, __global uchar *unserved

typedef struct {
  __global OUT* out;
  long offset, ld;
  int packed;
  int diagonal;  // Pairs with i - j up to this are left out.
  int end_i, end_j;
  __global uchar* unserved;
} Epilogue;

#define READ_EPILOGUE                                                                    \
  {                                                                                      \
    out, store.offset, store.ld, store.packed, store.diagonal, store.end_i, store.end_j, \
        unserved + (tile.i / CELL + tile.j / CELL * store.marks_ld - store.first_mark)   \
  }

INLINE bool wants(const Epilogue* store, int i, int j, int rows) {
  return i < store->end_i && j < store->end_j && i + rows - 1 - j > store->diagonal;
}

// Counted in halves of an element, the columns before j take one product of 32-bit numbers.
INLINE __global OUT* result_at(const Epilogue* store, int i, int j) {
  const uint mean_height = 2 * (uint)store->ld - (uint)store->packed * (j + 3u);
  __global char* in_row = (__global char*)(store->out + (store->offset + i));
  return (__global OUT*)(in_row + (ulong)(uint)j * mean_height * (sizeof(OUT) / 2));
}

// A scalar is replaced here, so that a work-item's loads are in flight together.
INLINE lanes evaluate(const Epilogue* store, const Metric* metric, State state, int i, int j) {
  const lanes value = finish(metric, state, i, j);
#if REPAIR && LANES == 1
  const OUT earlier = wants(store, i, j, 1) ? *result_at(store, i, j) : 0;
  return IS_UNSERVED(earlier) ? value : earlier;
#else
  return value;
#endif
}

INLINE void store_one(const Epilogue* store, REAL value, int i, int j) {
  __global OUT* result = result_at(store, i, j);
  bool writes = wants(store, i, j, 1);
  if (REPAIR && LANES > 1) writes = writes && IS_UNSERVED(*result);
#ifdef NEVER_NA
  const OUT rounded = value;
#else
  const OUT rounded = value == value ? (OUT)value : NA(OUT);
#endif
  // Under one condition, the compiler would move the work for the value there, one after another.
  if (writes & IS_UNSERVED(value)) *store->unserved = 1;
  if (writes) *result = rounded;
}

INLINE void consume(const Epilogue* store, lanes value, int i, int j) {
#if LANES == 1
  store_one(store, value, i, j);
#else
  if (!REPAIR && wants(store, i, j, 1) && i + LANES <= store->end_i && all(value > UNSERVED)) {
    STORE_LANES(CONVERT_LANES(OUT, value), result_at(store, i, j));
    return;
  }
  REAL each[LANES];
  STORE_LANES(value, each);
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) store_one(store, each[lane], i + lane, j);
#endif
}
