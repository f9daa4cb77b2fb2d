// The generator behind runifGpu(), for your own OpenCL kernels. Build them with
// -I system.file("include", package = "clstats"), and see ?createStreamsGpu.
//
//   #include <clstats/mrg31k3p.cl>
//
//   __kernel void coins(__global int* streams, long rows, __global int* heads) {
//     const long k = get_global_id(0);
//     if (k >= rows) return;
//     mrg31k3p state = mrg31k3p_load(streams + k, rows);
//     heads[k] = mrg31k3p_float(&state) < 0.5f;
//     mrg31k3p_store(state, streams + k, rows);
//   }
#include "../../kernels/mrg31k3p.cl"
