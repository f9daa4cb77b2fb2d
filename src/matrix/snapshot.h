// Serialisation: a matrix as bytes. Format 1, in the byte order of the machine that wrote it:
//
//   bytes  0 to 7    "clstats" and a zero
//          8 to 11   the format number
//         12 to 14   place, element type and layout; byte 15 is zero
//         16 to 31   rows and columns, 64 bits each
//         32 to 39   checksum of the elements
//         40 to 47   checksum of bytes 0 to 39
//         48 on      the stored elements
#pragma once

#include <string_view>

#include "matrix/matrix.h"

namespace clstats {

Size snapshot_bytes(const Matrix& x);

// A view is saved as a plain matrix. `into` is aligned to 8 bytes.
void write_snapshot(const Matrix& x, char* into);

// Throws unless the bytes are whole, and of a format that this version knows.
Matrix read_snapshot(std::string_view bytes, Context& context);

}  // namespace clstats
