// Defines a function that gives every work-item of a group the total of their values, in two
// levels. Its `shared` has GROUP + SPAN elements.
//
// Options  SERIAL: whether the work-items run one after another, so that one level is quicker.

#define SPAN (SERIAL || GROUP < 16 ? 1 : GROUP < 256 ? 8 : 16)

#define DEFINE_GROUP_TOTAL(name, T, OPERATOR)                                              \
  INLINE T name(T value, __local T* shared) {                                              \
    const int id = get_local_id(0);                                                        \
    shared[id] = value;                                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                          \
    if (id < SPAN) {                                                                       \
      for (int k = 1; k < GROUP / SPAN; ++k) value = value OPERATOR shared[id + k * SPAN]; \
      shared[GROUP + id] = value;                                                          \
    }                                                                                      \
    barrier(CLK_LOCAL_MEM_FENCE);                                                          \
    value = shared[GROUP];                                                                 \
    for (int k = 1; k < SPAN; ++k) value = value OPERATOR shared[GROUP + k];               \
    return value;                                                                          \
  }
