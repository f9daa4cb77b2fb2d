// The filter of the nearest-centre search, as a job of the narrow loop: writes the strands of
// strands.cl. Nothing is listed or counted, so its time does not depend on the data.

#define STRANDED
#define JOB_PARAMETERS STRAND_PARAMETERS
#define READ_JOB \
  { maxima, masks, norms, READ_ERRORS, strands.ld, strands.count }

typedef struct {
  __global float* restrict maxima;
  __global ushort* restrict masks;
  __global const float* restrict norms;
  Errors errors;
  long ld;
  int count;
} Job;

INLINE void take_strand(const Job* job, const Unit* unit, int side, int row, int col,
                        Strand products) {
  const int i = unit->i + row, left = left_of(unit, side), strand = strand_of(left + col);
  if (left < 0 || strand >= job->count) return;
  const float8 eight = fmax(products.lo, products.hi);
  const float4 four = fmax(eight.lo, eight.hi);
  const float best = fmax(fmax(four.x, four.y), fmax(four.z, four.w));
  const int16 bits =
      (products >= least_product(&job->errors, best, job->norms[i])) &
      (int16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768);
  const int4 mask = bits.s0123 | bits.s4567 | bits.s89ab | bits.scdef;
  job->maxima[i + strand * job->ld] = best;
  job->masks[i + strand * job->ld] = mask.x | mask.y | mask.z | mask.w;
}
