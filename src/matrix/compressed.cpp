// The only file that includes Eigen, which maps the parts without copying them.
#include "matrix/compressed.h"

#define EIGEN_DONT_VECTORIZE  // Nothing here would gain, and its types draw warnings.
#include <Eigen/SparseCore>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "runtime/error.h"

namespace clstats {
namespace {

constexpr Size kEntryGrain = kMiB;
constexpr Size kCachedLines = 2048;  // So many can be filled side by side within the cache.
constexpr Size kEntriesPerSearch = 16;

using MappedLines = Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor, cl_int>>;

cl_int* integers_of(const Matrix& part) { return reinterpret_cast<cl_int*>(part.element(0)); }
double* doubles_of(const Matrix& part) { return reinterpret_cast<double*>(part.element(0)); }

MappedLines mapped(const Compressed& x) {
  return {x.lines(),           x.length, x.entries(), integers_of(x.starts), integers_of(x.indices),
          doubles_of(x.values)};
}

Compressed allocate_lines(const Compressed& like, Size lines, Size length, Size entries) {
  if (entries > std::numeric_limits<cl_int>::max()) {
    throw Error(ErrorKind::Memory, "A sparse matrix holds at most 2,147,483,647 values.");
  }
  const Kind kind = like.values.kind();
  return {Matrix::allocate(kind.of(DType::Integer), lines + 1, 1),
          Matrix::allocate(kind.of(DType::Integer), entries, 1), Matrix::allocate(kind, entries, 1),
          length};
}

void for_each_line(const Compressed& x, FunctionRef<void(Size line)> visit) {
  parallel_for(x.lines(), 1 + x.lines() * kEntryGrain / (x.entries() + 1), [&](Range lines) {
    for (Size line = lines.begin; line < lines.end; ++line) visit(line);
  });
}

// Calls visit(line, index, value) for the entries of each index in the order of their lines. A
// thread takes a band of indices, and searches each line for it.
template <typename Visit>
void visit_by_bands(const Compressed& x, const Visit& visit) {
  const MappedLines all = mapped(x);
  const Size for_cache =
      std::min(x.length / kCachedLines, x.entries() / (kEntriesPerSearch * x.lines() + 1));
  const Size bands = std::max(for_cache, std::min(kMaxThreads, 1 + x.entries() / kEntryGrain));
  parallel_for(x.length, 1 + x.length / bands, [&](Range band) {
    const cl_int* indices = all.innerIndexPtr();
    for (Size line = 0; line < all.rows(); ++line) {
      const cl_int* end = indices + all.outerIndexPtr()[line + 1];
      const cl_int* at = std::lower_bound(indices + all.outerIndexPtr()[line], end, band.begin);
      for (; at != end && *at < band.end; ++at) visit(line, *at, all.valuePtr() + (at - indices));
    }
  });
}

}  // namespace

bool is_sound(const Compressed& x) {
  if (x.starts.type() != DType::Integer || x.indices.type() != DType::Integer ||
      x.values.type() != DType::Double || x.lines() < 0 || x.indices.rows() != x.entries())
    return false;
  const cl_int *starts = integers_of(x.starts), *indices = integers_of(x.indices);
  if (starts[0] != 0 || starts[x.lines()] != x.entries() ||
      !std::is_sorted(starts, starts + x.lines() + 1))
    return false;
  std::atomic<bool> sound = true;
  for_each_line(x, [&](Size line) {
    const cl_int *first = indices + starts[line], *end = indices + starts[line + 1];
    if (first != end && (*first < 0 || *(end - 1) >= x.length ||
                         std::adjacent_find(first, end, std::greater_equal<>()) != end))
      sound = false;
  });
  return sound;
}

Compressed crossing_lines(const Compressed& x) {
  Compressed out = allocate_lines(x, x.length, x.lines(), x.entries());
  // The next free place of each new line, which ends as the start of the line after it.
  cl_int* next = integers_of(out.starts) + 1;
  std::fill_n(next - 1, x.length + 1, 0);
  visit_by_bands(x, [next](Size /*line*/, cl_int index, const double*) { ++next[index]; });
  cl_int before = 0;
  for (Size k = 0; k < x.length; ++k) before += std::exchange(next[k], before);
  cl_int* indices = integers_of(out.indices);
  double* values = doubles_of(out.values);
  visit_by_bands(x, [=](Size line, cl_int index, const double* value) {
    indices[next[index]] = static_cast<cl_int>(line);
    values[next[index]++] = *value;
  });
  return out;
}

Compressed chosen_lines(const Compressed& x, const Index& index) {
  std::vector<Size> starts(index.size() + 1);
  for (Size k = 0; k < index.size(); ++k) {
    if (index[k] >= x.lines()) throw Error(ErrorKind::Internal, "A line lies outside its matrix.");
    starts[k + 1] =
        starts[k] + (index[k] < 0 ? x.length : x.start(index[k] + 1) - x.start(index[k]));
  }
  Compressed out = allocate_lines(x, index.size(), x.length, starts.back());
  std::copy(starts.begin(), starts.end(), integers_of(out.starts));
  double missing = 0;
  put_missing(DType::Double, reinterpret_cast<char*>(&missing));
  for_each_line(out, [&](Size k) {
    const Size count = starts[k + 1] - starts[k];
    cl_int* indices = integers_of(out.indices) + starts[k];
    double* values = doubles_of(out.values) + starts[k];
    if (index[k] < 0) {
      std::iota(indices, indices + count, 0);
      std::fill_n(values, count, missing);
    } else {
      std::copy_n(integers_of(x.indices) + x.start(index[k]), count, indices);
      std::copy_n(doubles_of(x.values) + x.start(index[k]), count, values);
    }
  });
  return out;
}

// As R's mean(), with a second pass over what rounding has left.
std::vector<double> line_means(const Compressed& x) {
  const MappedLines all = mapped(x);
  const auto length = static_cast<double>(x.length);
  std::vector<double> means(x.lines());
  for_each_line(x, [&](Size line) {
    double mean = 0;
    for (MappedLines::InnerIterator at(all, line); at; ++at) mean += at.value() / length;
    double rest = -mean * static_cast<double>(x.length - x.entries_of({line, line + 1}).size());
    for (MappedLines::InnerIterator at(all, line); at; ++at) rest += at.value() - mean;
    means[line] = std::isfinite(rest) ? mean + rest / length : mean;
  });
  return means;
}

// In units of the largest deviation, so that no square overflows.
std::vector<double> line_norms(const Compressed& x, const std::vector<double>& centres) {
  const MappedLines all = mapped(x);
  std::vector<double> norms(x.lines());
  for_each_line(x, [&](Size line) {
    const double centre = centres[line];
    const auto zeros = static_cast<double>(x.length - x.entries_of({line, line + 1}).size());
    double unit = std::max(std::numeric_limits<double>::min(), zeros > 0 ? std::abs(centre) : 0);
    for (MappedLines::InnerIterator at(all, line); at; ++at)
      unit = std::max(unit, std::abs(at.value() - centre));
    const auto square = [&](double value) { return std::pow((value - centre) / unit, 2); };
    double sum = zeros > 0 ? zeros * square(0) : 0;
    for (MappedLines::InnerIterator at(all, line); at; ++at) sum += square(at.value());
    norms[line] = unit * std::sqrt(sum);
  });
  return norms;
}

std::vector<LineSummary> line_summaries(const Compressed& x, DType type) {
  const MappedLines all = mapped(x);
  std::vector<LineSummary> summaries(x.lines());
  for_each_line(x, [&](Size line) {
    const auto for_each_value = [&](const auto& visit) {
      for (MappedLines::InnerIterator at(all, line); at; ++at) {
        if (std::isnan(at.value())) continue;
        visit(type == DType::Float ? static_cast<float>(at.value()) : at.value());
      }
    };
    const bool has_zeros = x.entries_of({line, line + 1}).size() < x.length;
    const double start = has_zeros ? 0 : std::numeric_limits<double>::quiet_NaN();
    LineSummary found{0, start, start, 0, 0};
    for_each_value([&](double value) {
      found.sum += value;
      found.min = std::fmin(found.min, value);
      found.max = std::fmax(found.max, value);
      found.nonzero += value != 0 ? 1 : 0;
    });
    const double unit = std::max(-found.min, found.max);
    if (unit > 0) for_each_value([&](double value) { found.squares += std::pow(value / unit, 2); });
    summaries[line] = found;
  });
  return summaries;
}

}  // namespace clstats
