// The host's side of inst/kernels/linalg/mailbox.cl: launching a panel whose work-groups exchange
// numbers after each column, in one launch if they can wait for each other, or else in one for
// each.
#pragma once

#include <algorithm>

#include "matrix/matrix.h"

namespace clstats {

// About the time of a column of such a panel on a GPU, with its share of the block's updates.
constexpr double kColumnSeconds = 3e-6;

// How many work-groups can be expected to run at the same time. NVIDIA's do, one to a compute unit,
// unless the card is shared or partitioned.
Size resident_groups(const Device& device);

// linalg_program(), for a file that follows mailbox.cl.
ProgramSpec panel_program(const Matrix& x, const char* file, Size panel_width);

class Mailboxes {
 public:
  Mailboxes(Context& context, Size boxes, Size panel_width);

  const Buffer& buffer() const { return buffer_; }

  // Whether any number of groups in this range would wait for each other. Then their columns must
  // be saved first.
  bool would_wait(Size fewest, Size most) const {
    return std::max<Size>(2, fewest) <= std::min(most, resident_groups_);
  }
  void stop_waiting() { resident_groups_ = 1; }

  // Runs the steps from -1 to `cols` - 1 of a kernel whose other parameters are bound.
  // `in_registers` says whether the groups can hold the whole panel.
  void run(Kernel& kernel, Size cols, Size groups, Size group_size, bool in_registers = true);

  // Waits for the device, if any groups have waited since the last call. If they gave up, what they
  // wrote is wrong, and none wait from now on.
  bool gave_up();

 private:
  Context& context_;
  Buffer buffer_;
  Size resident_groups_;
  Size tag_ = 1;
  bool has_waited_ = false;
};

}  // namespace clstats
