#include "random/streams.h"

#include <algorithm>
#include <limits>

#include "matrix/copy.h"

namespace clstats {
namespace {

constexpr std::array<std::uint64_t, 2> kModuli{2147483647, 2147462579};
constexpr int kSubstreamDoublings = 72;
constexpr int kStreamDoublings = 134;
constexpr Size kJumpRadix = 16;  // As in jump.cl.

// A jump-ahead: a 3 by 3 transition matrix for each triple of a state, by rows.
using Jump = std::array<cl_uint, 3 * kStateLength>;
constexpr Jump kIdentityJump{1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1};
constexpr Jump kOneDraw{0, 1U << 22U, 129, 1, 0, 0, 0, 1, 0, 1U << 15U, 0, 32769, 1, 0, 0, 0, 1, 0};

StreamState jump_ahead(const StreamState& state, const Jump& jump) {
  StreamState out{};
  for (Size row = 0; row < kStateLength; ++row) {
    std::uint64_t sum = 0;
    for (Size k = 0; k < 3; ++k) sum += std::uint64_t{jump[3 * row + k]} * state[row / 3 * 3 + k];
    out[row] = static_cast<cl_uint>(sum % kModuli[row / 3]);
  }
  return out;
}

Jump compose(const Jump& first, const Jump& second) {
  Jump both{};
  for (Size col = 0; col < 3; ++col) {
    StreamState column{};
    for (Size row = 0; row < kStateLength; ++row) column[row] = first[3 * row + col];
    column = jump_ahead(column, second);
    for (Size row = 0; row < kStateLength; ++row) both[3 * row + col] = column[row];
  }
  return both;
}

// By 2^doublings draws.
Jump long_jump(int doublings) {
  Jump jump = kOneDraw;
  for (int k = 0; k < doublings; ++k) jump = compose(jump, jump);
  return jump;
}

// The table of jump.cl, for any Size of units.
std::vector<Jump> multiples_of(Jump unit) {
  std::vector<Jump> table;
  for (Size most = std::numeric_limits<Size>::max(); most > 0; most /= kJumpRadix) {
    Jump multiple = kIdentityJump;
    for (Size digit = 0; digit < kJumpRadix; ++digit) {
      table.push_back(multiple);
      multiple = compose(multiple, unit);
    }
    unit = multiple;
  }
  return table;
}

const std::vector<Jump>& substream_jumps() {
  static const std::vector<Jump> table = multiples_of(long_jump(kSubstreamDoublings));
  return table;
}

// As much of a table as `most` units need.
Buffer upload_multiples(Context& context, const std::vector<Jump>& table, Size most) {
  Size entries = 0;
  for (; most > 0; most /= kJumpRadix) entries += kJumpRadix;
  return context.upload(std::vector<Jump>(table.begin(), table.begin() + entries));
}

Matrix launch_advance(const Matrix& from, Size count, const Buffer& jumps, Size first, Size step) {
  Matrix to = Matrix::allocate(from.kind(), count, kStateLength);
  from.context()
      .kernel(jump_ahead_program().add("random/streams"), "advance")
      .bind(from.buffer(), from.offset(), from.rows(), to.buffer(), count, jumps, first, step)
      .launch_over(count);
  return to;
}

}  // namespace

StreamState create_streams(StreamState seed, Size count, cl_int* out) {
  static const Jump to_next = long_jump(kStreamDoublings);
  for (Size row = 0; row < count; ++row) {
    if ((row + 1) % kMiB == 0) client().check_interrupt();
    for (Size k = 0; k < kStateLength; ++k) out[row + k * count] = static_cast<cl_int>(seed[k]);
    seed = jump_ahead(seed, to_next);
  }
  return seed;
}

Size find_invalid_state(const Matrix& states) {
  const Matrix host = copy_as(states, states.kind().at(Place::Host));
  // As unsigned numbers, negative ones and NA lie above both moduli.
  const auto* values = reinterpret_cast<const cl_uint*>(host.element(0));
  for (Size row = 0; row < host.rows(); ++row) {
    for (Size triple = 0; triple < 2; ++triple) {
      const cl_uint* first = values + row + 3 * triple * host.rows();
      const cl_uint largest = std::max({first[0], first[host.rows()], first[2 * host.rows()]});
      if (largest == 0 || largest >= kModuli[triple]) return row;
    }
  }
  return -1;
}

ProgramSpec jump_ahead_program() { return ProgramSpec().add("random/mrg31k3p").add("random/jump"); }

Buffer upload_jumps(Context& context, Size most) {
  static const std::vector<Jump> table = multiples_of(kOneDraw);
  return upload_multiples(context, table, most);
}

Matrix advanced_states(const Matrix& states, const Buffer& jumps, Size draws) {
  return launch_advance(states, states.rows(), jumps, draws, 0);
}

Matrix substream_states(const Matrix& stream, Range which) {
  const Buffer jumps = upload_multiples(stream.context(), substream_jumps(), which.end);
  return launch_advance(stream, which.size(), jumps, which.begin, 1);
}

Matrix walk_substreams(Kernel& kernel, const Matrix& stream, Size count) {
  Context& context = stream.context();
  const Matrix start = contiguous(strided_as(stream, stream.kind().at(Place::Device)));
  const Buffer jumps = upload_multiples(context, substream_jumps(), count);
  const Size group = kernel.fit_group(128);
  const Jump step = compose(substream_jumps()[group % kJumpRadix],
                            substream_jumps()[kJumpRadix + group / kJumpRadix]);

  // Enough elements to repay a work-item's first jump, but few enough to occupy the device.
  const Size per_item = std::clamp<Size>(count / (context.device().compute_units * 4096), 1, 128);
  kernel.bind_more(start.buffer(), start.offset(), jumps, by_value(step), count, per_item)
      .run_paced(ceil_div(count, group * per_item), group, static_cast<double>(per_item + 2),
                 [](double share) { client().report_progress(share); });
  return advanced_states(start, jumps, count);
}

}  // namespace clstats
