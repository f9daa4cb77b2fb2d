#include "linalg/bisection.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "runtime/client.h"

namespace clstats {

std::vector<double> bisect(Context& context, const std::vector<double>& diagonal,
                           const std::vector<double>& off_diagonal, Size wanted) {
  std::vector<double> rows;
  for (std::size_t i = 0; i < diagonal.size(); ++i) {
    rows.insert(rows.end(), {diagonal[i], i > 0 ? off_diagonal[i - 1] : 0});
  }
  // A count is one long chain of divisions, so further trials are free until they fill the device.
  const auto items_for = [wanted](Size bits) { return ((Size{1} << bits) - 1) * wanted; };
  Size bits = 4;
  while (bits > 1 && items_for(bits) > 1024 * context.device().compute_units) bits /= 2;

  const Buffer matrix = context.upload(rows);
  const Buffer keys = context.upload(std::vector<cl_ulong>(2 * items_for(bits)));
  Kernel& kernel =
      context.kernel(ProgramSpec().add("linalg/bisection").define("REAL", DType::Double), "bisect")
          .bind(matrix, static_cast<Size>(diagonal.size()), wanted, bits, keys);
  for (Size turn = 0; turn <= 64 / bits; ++turn) {
    kernel.step(turn).launch(items_for(bits));
    context.keep_in_step();
    client().check_interrupt();
  }
  std::vector<double> values(wanted);
  context.read(keys, values.data(), wanted * size_of(DType::Double));

  // So near 0, the counts depend on what stands in for a zero pivot.
  for (double& value : values) value = std::abs(value) < 0x1p-1000 ? 0 : value;
  std::sort(values.begin(), values.end(), std::greater<>());
  return values;
}

}  // namespace clstats
