// Sets elements to one value. This is a kernel because NVIDIA's clEnqueueFillBuffer crashes the
// device past 2^31 elements.
//
// Launch   1-D, a work-item for each element in [begin, end).
// Needs    word: a type of integer as large as an element, which carries its bits unchanged.
__kernel void fill(__global word* out, long offset, word value, long begin, long end) {
  const long k = begin + get_global_id(0);
  if (k < end) out[offset + k] = value;
}
