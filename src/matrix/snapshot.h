// Serialisation: a matrix as bytes, in the byte order of the machine that wrote them.
//
//   bytes  0 to 7    "clstats" and a zero
//          8 to 11   the format number
//         12 to 14   place, element type and layout
//         15         1 for a recipe, and otherwise 0
//         16 to 31   rows and columns, 64 bits each
//         32 to 39   checksum of the body
//         40 to 47   checksum of bytes 0 to 39
//         48 on      the body
//
// In format 1 the body is the stored elements, and a triangle's diagonal is zero. Format 2 is used
// only for a triangle, whose body ends with the element on its diagonal, and for a lazy matrix,
// whose body is its recipe (pairwise/lazy_snapshot.h).
#pragma once

#include <optional>
#include <string_view>

#include "matrix/matrix.h"

namespace clstats {

constexpr Size kSnapshotHeaderBytes = 48;

Size snapshot_bytes(const Matrix& x);

// A view is saved as a plain matrix. `into` is aligned to 8 bytes.
void write_snapshot(const Matrix& x, char* into);

// Writes the header before the recipe of x, which has this many bytes.
void seal_recipe(const Matrix& x, char* into, Size recipe_bytes);

// These throw unless the bytes are whole, and of a format that this version knows.
std::optional<std::string_view> recipe_in(std::string_view bytes);
Matrix read_snapshot(std::string_view bytes, Context& context);

[[noreturn]] void refuse_damaged();

}  // namespace clstats
