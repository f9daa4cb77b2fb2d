#include "runtime/tuning.h"

#include <algorithm>
#include <array>

#include "runtime/client.h"
#include "runtime/error.h"
#include "runtime/table.h"

namespace clstats {
namespace {

constexpr std::array<const char*, 3> kFormNames{"portable", "vector", "mma"};
constexpr std::array<const char*, 7> kWorkNames{"product", "small", "tiny", "light",
                                                "heavy",   "few",   "short"};

// Options and tables may call the mma form "matrix".
std::string present_name(const std::string& word) { return word == "matrix" ? "mma" : word; }

struct TuningRow {
  std::string device;
  Work work;
  Tiling tiling;
};

// Sizes are powers of two, so that micro-tiles divide tiles and tiles divide cells.
bool is_consistent(const TuningRow& row) {
  const Tiling& t = row.tiling;
  for (const Size size : {t.tile_rows, t.tile_cols, t.micro_rows, t.micro_cols, t.step, t.width}) {
    if (size < 1 || size > 128 || (size & (size - 1)) != 0) return false;
  }
  if (t.micro_rows > t.tile_rows || t.micro_cols > t.tile_cols || t.width > t.micro_rows)
    return false;
  switch (t.form) {
    case Form::Portable:
      return t.step <= 32 && t.stages >= 1;
    case Form::Vector:
      return t.width >= 2 && t.width <= 8 && 2 * t.micro_rows <= t.tile_rows;
    case Form::Mma:
      break;
  }
  return row.work <= Work::Tiny && t.stages >= 2 && t.step >= 8 * t.width && t.micro_rows >= 16 &&
         t.micro_cols >= 16;
}

bool parse_tuning(TableLine& line, TuningRow& row) {
  row.device = line.word();
  row.work = static_cast<Work>(line.choice(kWorkNames, line.word()));
  Tiling& t = row.tiling;
  t.form = static_cast<Form>(line.choice(kFormNames, present_name(line.word())));
  for (Size* size :
       {&t.tile_rows, &t.tile_cols, &t.micro_rows, &t.micro_cols, &t.step, &t.stages, &t.width}) {
    line.read(*size);
  }
  return is_consistent(row);
}

const std::vector<TuningRow>& tuning_table() {
  static Table<TuningRow> table("tuning", parse_tuning);
  return table.rows();
}

bool applies(const TuningRow& row, const Device& device) {
  return is_named(device, row.device) && row.tiling.group_size() <= device.max_group &&
         (row.tiling.form == Form::Portable || device.has_double);
}

}  // namespace

Size Tiling::group_size() const {
  const Size micro_tiles = (tile_rows / micro_rows) * (tile_cols / micro_cols);
  if (form == Form::Vector) return 1;
  return form == Form::Mma ? 32 * micro_tiles : micro_tiles;
}

const char* form_name(Form form) { return kFormNames[static_cast<std::size_t>(form)]; }

std::vector<std::string> offered_forms(const Device& device) {
  std::vector<std::string> names;
  for (const TuningRow& row : tuning_table()) {
    const char* name = form_name(row.tiling.form);
    if (applies(row, device) && std::count(names.begin(), names.end(), name) == 0) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::vector<Tiling> tilings(const Device& device, Work work) {
  const std::string asked = client().string("form");
  const std::string forced = present_name(asked);
  if (!forced.empty()) {
    const std::vector<std::string> offered = offered_forms(device);
    if (std::count(offered.begin(), offered.end(), forced) == 0) {
      throw Error(ErrorKind::Option, text("options(clstats.form) asks for the \"", asked,
                                          "\" form, which the device (", device.name,
                                          ") cannot run. Set the option to NULL."));
    }
  }
  std::vector<Tiling> found;
  for (const TuningRow& row : tuning_table()) {
    const Form form = row.tiling.form;
    if (row.work == work && applies(row, device) &&
        (forced.empty() || forced == form_name(form) || form == Form::Portable)) {
      found.push_back(row.tiling);
    }
  }
  for (const auto& [special, general] :
       {std::pair{Work::Tiny, Work::Small}, {Work::Few, Work::Light}, {Work::Short, Work::Heavy}}) {
    if (work != special) continue;
    for (const Tiling& tiling : tilings(device, general)) found.push_back(tiling);
  }
  if (found.empty()) {
    throw Error(ErrorKind::Device,
                text("The tuning table has no row that fits the device (", device.name, ")."));
  }
  return found;
}

}  // namespace clstats
