// Streams and substreams of the generator MRG31k3p, by jump-ahead with powers of its transition
// matrices. A matrix of states has a row of six integers for each stream.
#pragma once

#include <array>

#include "matrix/matrix.h"

namespace clstats {

constexpr Size kStateLength = 6;
using StreamState = std::array<cl_uint, kStateLength>;

// Writes the states of `count` streams, 2^134 draws apart and starting at `seed`, as the columns at
// `out`. Returns the state of the next one. Needs no device.
StreamState create_streams(StreamState seed, Size count, cl_int* out);

// The first row that is no state of the generator, or -1.
Size find_invalid_state(const Matrix& states);

// The start of a program that draws and jumps.
ProgramSpec jump_ahead_program();

// The table with which jump.cl moves by up to `most` draws.
Buffer upload_jumps(Context& context, Size most);

// Contiguous states on the device after `draws` more, which `jumps` must reach. Only queues work.
Matrix advanced_states(const Matrix& states, const Buffer& jumps, Size draws);

// The states of these substreams of one stream, 2^72 draws apart, on the device.
Matrix substream_states(const Matrix& stream, Range which);

// Runs a kernel that takes a substream of `stream` for each of `count` elements, and whose
// arguments are bound up to the WALK_ARGUMENTS of substreams.cl. Returns the state after those
// substreams.
Matrix walk_substreams(Kernel& kernel, const Matrix& stream, Size count);

}  // namespace clstats
