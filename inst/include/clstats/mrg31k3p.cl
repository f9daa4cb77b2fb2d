// The generator behind runifGpu(), for your own OpenCL kernels. custom_opencl() finds it, and other
// builds need -I system.file("include", package = "clstats"). This example is for custom_opencl():
//
//   #include <clstats/mrg31k3p.cl>
//
//   __kernel void coins(__global int* streams, uint streams_internal_size2,
//                       __global int* heads, uint heads_size) {
//     const uint k = get_global_id(0);
//     if (k >= heads_size) return;
//     __global int* row = streams + k * streams_internal_size2;
//     mrg31k3p state = mrg31k3p_load(row, 1);
//     heads[k] = mrg31k3p_float(&state) < 0.5f;
//     mrg31k3p_store(state, row, 1);
//   }
#include "../../kernels/random/mrg31k3p.cl"
