// The packed layout of narrow operands (int8 or fp16), which tensor cores read without any further
// shuffling. An operand is a matrix of panels, stored row after row, and a panel is 128 rows by 128
// bytes. Within it, the 16-byte chunk c of row r lies at 128 r + 16 (c ^ r % 8). That is the
// 128-byte swizzle of wgmma, and gives ldmatrix no bank conflict. Padding holds zeros.

#define PANEL_ROWS 128
#define LINE_BYTES 128
#define PANEL_BYTES (PANEL_ROWS * LINE_BYTES)
#define LINE_CHUNKS 8

// In chunks. `steps` counts the panels along the columns.
INLINE long chunk_at(long steps, int row, int step, int chunk) {
  return (row / PANEL_ROWS * steps + step) * (PANEL_BYTES / 16) + row % PANEL_ROWS * LINE_CHUNKS +
         (chunk ^ row % 8);
}
