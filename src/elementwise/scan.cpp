#include "elementwise/scan.h"

#include <algorithm>

#include "elementwise/lines.h"
#include "elementwise/reducer.h"
#include "matrix/pipeline.h"

namespace clstats {
namespace {

constexpr Size kScanFan = 128;    // The most tiles in a section.
constexpr Size kShortScan = 256;  // The longest line for a single work-item.

// The consecutive elements of a work-item.
Size run_length(const Context& context) {
  if (!shares_tiles(context)) return 2048;
  return halved_to_fit(32, context.device().local_memory / (3 * kKiB / 2));
}

class Scanner {
 public:
  Scanner(Context& context, const std::string& name, DType x, DType out)
      : context_(context),
        looks_back_(has_volta_ptx(context)),
        run_(run_length(context)),
        program_(context.fit_groups(shares_tiles(context) ? 128 : 1, spec_for(name, x, out))) {}

  // Of the part of a line that one call takes.
  Size longest() const {
    return kScanFan * std::max(kScanFan, 2 * program_.group) * run_ * program_.group;
  }

  void scan_short(const Matrix& x, const Matrix& out) const {
    program_.kernel("scan_lines")
        .bind(x.buffer(), x.offset(), x.rows(), out.buffer(), out.offset())
        .launch_over(x.cols());
  }

  // `carried` and `carry` link the parts of a single line, and are null at its ends.
  void scan_tiles(const Matrix& x, Size first_index, const Buffer& carried, const Buffer& carry,
                  const Matrix& out) const {
    const Size tiles = ceil_div(x.rows(), run_ * program_.group);
    cl_uint fan = 2;
    while (fan < kScanFan && Size{fan} * fan < tiles) fan *= 2;
    const Size sections = (tiles - 1) / fan;
    const Size slots = tiles > 1 ? tiles + sections : 0;
    const Buffer totals = context_.pool().acquire(x.cols() * slots * kStateBytes);
    const Buffer ready = looks_back_ && tiles > 1
                             ? context_.zeros((1 + x.cols() * slots) * Size{sizeof(cl_int)})
                             : Buffer();
    const auto run = [&](const Buffer& into) {
      program_.kernel("scan_tiles")
          .bind(x.buffer(), x.offset(), x.rows(), first_index, tiles, fan, slots, totals, ready,
                carried, carry, into, out.offset())
          .launch_groups(x.cols() * tiles, program_.group);
    };
    if (!looks_back_ && tiles > 1) run(nullptr);
    if (!looks_back_ && sections > 0) {
      program_.kernel("total_sections")
          .bind(tiles, fan, slots, sections, totals)
          .launch_groups(x.cols() * sections, program_.group);
    }
    run(out.buffer());
  }

 private:
  ProgramSpec spec_for(const std::string& name, DType x, DType out) const {
    return ProgramSpec()
        .add("elementwise/reductions/" + (name == "min" || name == "max" ? "extreme" : name))
        .add("elementwise/scan")
        .define("X", promote(x, DType::Integer))
        .define("OUT", out)
        .define("VARIANT", Size{name == "max"})
        .define("RUN", run_)
        .define("LOOK_BACK", Size{looks_back_});
  }

  Context& context_;
  bool looks_back_;
  Size run_;
  FittedProgram program_;
};

}  // namespace

Matrix scan_columns(const Matrix& x, const std::string& name, Place place) {
  Context& context = x.context();
  const DType type =
      name == "prod" ? context.real_for(x.type()) : promote(x.type(), DType::Integer);
  Matrix out = Matrix::allocate({&context, place, type}, x.rows(), x.cols());
  if (out.size() == 0) return out;

  const Scanner scanner(context, name, x.type(), type);
  const bool in_place = x.on_device() && x.is_contiguous() && out.on_device();
  BlockShape shape = block_shape(context, x.rows(), x.cols(), in_place ? 0 : 3 * size_of(type));
  shape.rows = std::min(shape.rows, scanner.longest());
  shape.cols = shape.rows < x.rows() ? 1 : std::min(shape.cols, kMostInBlock / 8 / shape.rows);
  Buffer carried;
  for_each_block(x.rows(), x.cols(), shape, [&](Range rows, Range cols) {
    const Matrix block = stage_lines(x, rows, cols);
    const Buffer carry = context.pool().acquire(rows.end < x.rows() ? kStateBytes : 0);
    write_block(out, rows, cols, false, [&](const Matrix& to) {
      if (rows.size() == x.rows() && x.rows() <= kShortScan) return scanner.scan_short(block, to);
      scanner.scan_tiles(block, rows.begin, carried, carry, to);
    });
    carried = carry;
  });
  return out;
}

}  // namespace clstats
