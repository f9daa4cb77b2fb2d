#include "elementwise/matern_batch.h"

#include <algorithm>
#include <map>

#include "elementwise/lines.h"
#include "matrix/batch.h"
#include "matrix/copy.h"

namespace clstats {
namespace {

constexpr Size kMaternTableSize = 4481;  // TABLE_SIZE in matern_batch.cl.
constexpr Size kMaternRun = 4096;

bool has_closed_form(double nu) { return nu == 0.5 || nu == 1.5 || nu == 2.5; }

// The two lists that matern_batch.cl lays out. Members of one smoothness share a table.
struct MaternLists {
  std::vector<double> plans, sets;
};

MaternLists list_members(const MaternSets& all, Range members, Bounds positive) {
  MaternLists lists;
  std::map<double, std::size_t> tables;
  for (Size k = members.begin; k < members.end; ++k) {
    const double alpha = all.alpha[k], nu = all.nu[k];
    lists.sets.insert(lists.sets.end(), {alpha, nu, all.phi[k], -1});
    if (has_closed_form(nu)) continue;
    const double low = alpha * positive.low, high = alpha * positive.high;
    const auto [entry, is_new] = tables.try_emplace(nu, tables.size());
    if (is_new) lists.plans.insert(lists.plans.end(), {nu, low, high});
    double* plan = &lists.plans[3 * entry->second];
    plan[1] = std::min(plan[1], low);
    plan[2] = std::max(plan[2], high);
    lists.sets.back() = static_cast<double>(entry->second);
  }
  return lists;
}

Buffer upload_as(Kind kind, const std::vector<double>& values) {
  if (kind.type == DType::Double) return kind.context->upload(values);
  return kind.context->upload(std::vector<float>(values.begin(), values.end()));
}

FittedProgram matern_batch_program(Kind kind) {
  ProgramSpec spec;
  spec.add("matrix/batch").define("REAL", kind.type).define("WORK", kind.type);
  for (const char* file : {"basic", "math", "statistical", "special", "bessel", "matern"}) {
    spec.add(std::string("elementwise/functions/") + file);
  }
  return kind.context->fit_groups(shares_tiles(*kind.context) ? 128 : 1,
                                  spec.add("elementwise/matern_batch"));
}

Buffer make_tables(const FittedProgram& program, Kind kind, const std::vector<double>& plans) {
  const Size count = static_cast<Size>(plans.size()) / 3, items = count * kMaternTableSize;
  if (count == 0) return nullptr;
  const Buffer planned = upload_as(kind, plans);
  const Buffer values = kind.context->pool().acquire(items * size_of(kind.type));
  Buffer tables = kind.context->pool().acquire(items * size_of(kind.type));
  for (const bool has_values : {false, true}) {
    program.kernel("matern_tables")
        .bind(planned, count, values, tables, has_values)
        .run_paced(ceil_div(items, program.group), program.group, 1);
  }
  return tables;
}

}  // namespace

Matrix matern_batch(const Matrix& d, Bounds positive, const MaternSets& sets, Kind kind) {
  const auto count = static_cast<Size>(sets.nu.size());
  const Batch out{Matrix::allocate(kind, d.rows(), d.cols() * count), count};
  if (d.size() == 0) return out.x;
  const FittedProgram program = matern_batch_program(kind);
  // On a GPU, scattered writes would cost more than the exponentials that they save.
  const bool mirrors =
      d.is_triangle() && d.is_whole() && d.rows() == d.cols() && program.group == 1;
  const Size run = mirrors ? d.rows() : std::min(d.size(), kMaternRun);
  const bool all_closed = std::all_of(sets.nu.begin(), sets.nu.end(), has_closed_form);
  const Size scratch = (4 + (all_closed ? 0 : 3 + 2 * kMaternTableSize)) * size_of(kind.type);

  const Matrix distances = contiguous(strided_as(d, kind.at(Place::Device)));
  for_each_chunk({{distances, 1}}, out, scratch, [&](const Chunk& chunk) {
    const MaternLists lists = list_members(sets, chunk.members, positive);
    const Buffer listed = upload_as(kind, lists.sets);
    const Buffer tables = make_tables(program, kind, lists.plans);
    Kernel& kernel = chunk.bind(program.kernel("matern_members"))
                         .bind_more(listed, tables, d.size(), run, mirrors);
    chunk.run(kernel, chunk.members.size() * ceil_div(d.size(), run), program.group,
              50 * static_cast<double>(run));
    return true;
  });
  return out.x;
}

}  // namespace clstats
