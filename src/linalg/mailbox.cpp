#include "linalg/mailbox.h"

#include <utility>
#include <vector>

#include "linalg/utils.h"
#include "runtime/client.h"

namespace clstats {

Size resident_groups(const Device& device) {
  const auto asked = static_cast<Size>(client().number("resident_groups"));
  return asked > 0 ? asked : compute_capability(device.architecture) > 0 ? device.compute_units : 1;
}

ProgramSpec panel_program(const Matrix& x, const char* file, Size panel_width) {
  return linalg_program(x, "mailbox").add(file).define("PANEL", panel_width);
}

Mailboxes::Mailboxes(Context& context, Size boxes, Size panel_width)
    : context_(context),
      buffer_(context.upload(std::vector<cl_ulong>(2 * (1 + 2 * boxes * (panel_width + 1))))),
      resident_groups_(resident_groups(context.device())) {}

void Mailboxes::run(Kernel& kernel, Size cols, Size groups, Size group_size, bool in_registers) {
  const Size steps = in_registers && groups <= resident_groups_ ? cols + 1 : 1;
  has_waited_ |= steps > 1 && groups > 1;
  kernel.bind_more(buffer_, tag_, steps);
  for (Size j = -1; j < cols; j += steps) kernel.step(j).launch_groups(groups, group_size);
  tag_ += cols + 1;
}

bool Mailboxes::gave_up() {
  cl_int flag = 0;
  if (std::exchange(has_waited_, false)) context_.read(buffer_, &flag, sizeof flag);
  if (flag == 0) return false;
  flag = 0;
  context_.write(buffer_, &flag, sizeof flag);
  stop_waiting();
  return true;
}

}  // namespace clstats
