// The passes cover only the bits in which the keys differ. Of those, the leading ones nearly always
// tell most keys apart, so they alone are tried first, and the short runs that remain are sorted by
// enumeration. If a long run proves to be out of order, the sort starts again with twice the bits.
#include "elementwise/radix_sort.h"

#include <algorithm>
#include <vector>

#include "elementwise/lines.h"
#include "elementwise/scan.h"
#include "elementwise/sort_keys.h"

namespace clstats {
namespace {

constexpr Size kSerialChunk = 16 * kKiB;  // Elements for a work-item that is on its own.
constexpr Size kSurveyChunk = 64 * kKiB;
constexpr Size kRunReach = 64;  // The longest run that enumeration sorts.

// The longest lines that it sorts alone, with shared tiles and without.
constexpr Size kShortForTiles = 104, kShortForSerial = 32;

// As in radix.cl. Missing values count only in the last.
struct KeyRange {
  Key least, greatest, least_magnitude, bits, has_missing;
};

int bit_length(Key key) {
  int length = 0;
  for (; key > 0; key /= 2) ++length;
  return length;
}

// How many leading bits of keys this long leave runs of a few elements. However many exponents the
// reals span, ordinary data have nearly all their values within eight of them.
Size telling_bits(Size key_bits, Size length, DType type) {
  const Size fraction = type == DType::Double ? 52 : type == DType::Float ? 23 : key_bits;
  return bit_length(length - 1) + std::max<Size>(0, key_bits - fraction - 3);
}

// Nearly all that lie below the least. A few stay, so that zero differs from its neighbours in the
// first digit. `step` is the lowest bit of any key.
Key unused_magnitudes(const KeyRange& range, Key middle, Key step) {
  const Key greatest =
      std::max(std::max(range.greatest, middle) - middle, middle - std::min(range.least, middle));
  const int span_bits = bit_length(greatest - range.least_magnitude);
  const Key staying = std::max(step, Key{1} << std::max(0, span_bits + 2 - kDigitBits));
  return range.least_magnitude - std::min(staying, range.least_magnitude);
}

Size tile_items(const Context& context, Size length) {
  if (length <= 2 * kKiB) return 4;
  return context.device().local_memory >= 48 * kKiB ? 16 : 8;
}

FittedProgram radix_program(const Matrix& x, bool with_tags) {
  Context& context = x.context();
  const auto spec_for = [&](Size group) {
    ProgramSpec spec = keyed_program(x.type(), "elementwise/sort/radix");
    if (group == 1) return spec;
    return spec.define("ITEMS", tile_items(context, x.rows()))
        .define("TAGGED", Size{with_tags})
        .define("WARP_VOTES", Size{has_volta_ptx(context)});
  };
  const Device& device = context.device();
  if (shares_tiles(context) && device.max_group >= kRadix && device.local_memory >= 32 * kKiB) {
    FittedProgram program = context.fit_groups(kRadix, spec_for);
    if (program.group == kRadix) return program;
  }
  return context.fit_groups(1, spec_for);
}

class RadixSort {
 public:
  RadixSort(const Tagged& x, Ordering ordering, const Tagged& out)
      : x_(x),
        out_(out),
        context_(x.values.context()),
        program_(radix_program(x.values, out.tags.has_value())),
        length_(x.values.rows()),
        missing_first_(ordering.missing_first),
        keys_{middle_key(x.values.type()) - (missing_first_ ? 0 : 1), 0,
              missing_first_ ? 0 : ~Key{0}, ordering.decreasing} {}

  void run() {
    if (length_ <= (program_.group > 1 ? kShortForTiles : kShortForSerial)) {
      sort_runs(x_, 0, 2 * length_ + 1, nullptr);
      return;
    }
    const Range bits = fit_keys();
    const Tagged spare = allocate_tagged(x_.values, out_.tags.has_value());
    const Size all = std::max<Size>(1, ceil_div(bits.size(), kDigitBits));
    const Size telling = telling_bits(bits.end, length_, x_.values.type());
    for (Size leading = ceil_div(telling, kDigitBits); leading + 1 < all; leading *= 2) {
      const Size lowest = bits.end - leading * kDigitBits;
      run_passes(lowest, leading, spare, out_);
      const Buffer failed = context_.zeros(sizeof(cl_int));
      sort_runs(spare, ~Key{0} << lowest, kRunReach, failed);
      cl_int has_failed = 0;
      context_.read(failed, &has_failed, sizeof has_failed);
      if (has_failed == 0) return;
    }
    run_passes(bits.begin, all, out_, spare);
  }

 private:
  KeyRange survey() const {
    const Matrix& x = x_.values;
    const Size chunk_length = program_.group > 1 ? kSurveyChunk : kSerialChunk;
    std::vector<KeyRange> ranges(ceil_div(x.size(), chunk_length));
    const auto count = static_cast<Size>(ranges.size());
    const Buffer found = context_.pool().acquire(count * Size{sizeof(KeyRange)});
    program_.kernel("survey")
        .bind(x.buffer(), x.offset(), x.size(), chunk_length, found)
        .launch_groups(count, program_.group);
    context_.read(found, ranges.data(), count * Size{sizeof(KeyRange)});
    KeyRange all = ranges.front();
    for (const KeyRange& range : ranges) {
      all = {std::min(all.least, range.least), std::max(all.greatest, range.greatest),
             std::min(all.least_magnitude, range.least_magnitude), all.bits | range.bits,
             all.has_missing | range.has_missing};
    }
    return all;
  }

  // Moves the keys to start at 0, with that of missing values next to the others. Returns the bits
  // in which they can then differ.
  Range fit_keys() {
    const KeyRange range = survey();
    const Key middle = middle_key(x_.values.type());
    // If there are only zeros and missing values, the first digit tells them apart as it is.
    if (range.bits % middle == 0) return {bit_length(middle) - kDigitBits, bit_length(middle)};
    const Key step = range.bits & (~range.bits + 1);
    if (x_.values.type() >= DType::Float) keys_.unused = unused_magnitudes(range, middle, step);
    const auto from_zero = [&](Key plain) {
      return plain == middle ? 0 : plain - middle + (plain < middle ? keys_.unused : -keys_.unused);
    };
    const Key gap = range.has_missing != 0 ? step : 0;
    const Key last = from_zero(range.greatest) - from_zero(range.least) + gap;
    keys_.zero = (keys_.decreasing ? from_zero(range.greatest) : -from_zero(range.least)) +
                 (missing_first_ ? gap : 0);
    keys_.missing = missing_first_ ? 0 : last;
    return {bit_length(step) - 1, bit_length(last | step)};
  }

  Kernel& bind_move(const char* name, const Tagged& from, const Tagged& to) const {
    Kernel& kernel = program_.kernel(name).bind();
    for (const Tagged* side : {&from, &to}) {
      kernel.bind_more(side->values.buffer(), side->values.offset(),
                       side->tags ? side->tags->buffer() : Buffer(),
                       side->tags ? side->tags->offset() : Size{0});
    }
    return keys_.bind_to(kernel.bind_more(length_));
  }

  // Sorts by `count` digits from the bit `lowest` up, to and fro so that the last pass fills `to`.
  void run_passes(Size lowest, Size count, const Tagged& to, const Tagged& other) const {
    const Size chunk = program_.group > 1 ? kRadix * tile_items(context_, length_) : kSerialChunk;
    const Size chunks = ceil_div(length_, chunk);
    const Size lines = x_.values.cols();
    const Matrix counts =
        Matrix::allocate(x_.values.kind().of(DType::Integer), kRadix * chunks, lines);
    const Tagged* from = &x_;
    for (Size pass = 0; pass < count; ++pass) {
      const Size shift = lowest + pass * kDigitBits;
      const Tagged* into = (count - pass) % 2 == 1 ? &to : &other;
      Kernel& counter = program_.kernel("count_digits");
      keys_.bind_to(counter.bind(from->values.buffer(), from->values.offset(), length_))
          .bind_more(shift, chunks, chunk, counts.buffer())
          .launch_groups(lines * chunks, program_.group);
      const Matrix ends = scan_columns(counts, "sum", Place::Device);
      bind_move("scatter", *from, *into)
          .bind_more(shift, chunks, chunk, ends.buffer())
          .launch_groups(lines * chunks, program_.group);
      from = into;
      if (x_.values.size() > kMiB) context_.keep_in_step();
      client().check_interrupt();
    }
  }

  void sort_runs(const Tagged& from, Key sorted_bits, Size reach, const Buffer& failed) const {
    bind_move("sort_runs", from, out_)
        .bind_more(static_cast<Size>(sorted_bits), reach, failed)
        .launch_over(x_.values.size());
  }

  const Tagged& x_;
  const Tagged& out_;
  Context& context_;
  FittedProgram program_;
  Size length_;
  bool missing_first_;
  KeyMap keys_;
};

}  // namespace

Tagged allocate_tagged(const Matrix& x, bool with_tags) {
  const auto like = [&x](DType type) {
    return Matrix::allocate(x.kind().of(type), x.rows(), x.cols());
  };
  return {like(x.type()), with_tags ? std::optional(like(DType::Integer)) : std::nullopt};
}

void radix_sort(const Tagged& x, Ordering ordering, const Tagged& out) {
  RadixSort(x, ordering, out).run();
}

Size radix_sort_bytes(Size length, DType type, bool with_tags) {
  const Size counts = length > kShortForSerial ? 3 * kRadix * ceil_div(length, 2 * kKiB) : 0;
  return length * size_of(type) + ((with_tags ? length : 0) + counts) * Size{sizeof(cl_int)};
}

}  // namespace clstats
