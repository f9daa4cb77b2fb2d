#include "runtime/rates.h"

#include <algorithm>
#include <array>

#include "runtime/client.h"
#include "runtime/error.h"
#include "runtime/table.h"

namespace clstats {
namespace {

constexpr std::array<const char*, 3> kNarrowFormNames{"wgmma", "mma", "portable"};

struct RatesRow {
  std::string device;
  Rates rates;
};

bool parse_rates(TableLine& line, RatesRow& row) {
  Rates& rates = row.rates;
  row.device = line.word();
  rates.form = static_cast<NarrowForm>(line.choice(kNarrowFormNames, line.word()));
  line.read(rates.stages);
  for (double* rate : {&rates.int8, &rates.doubles, &rates.floats}) *rate = 1e12 * line.read(*rate);
  rates.memory = 1e9 * line.read(rates.memory);
  return rates.stages >= (rates.form == NarrowForm::Portable ? 1 : 2) && rates.int8 >= 0 &&
         std::min({rates.doubles, rates.floats, rates.memory}) > 0;
}

}  // namespace

const char* form_name(NarrowForm form) { return kNarrowFormNames[static_cast<std::size_t>(form)]; }

std::vector<Rates> narrow_rates(const Device& device) {
  static Table<RatesRow> table("rates", parse_rates);
  const std::string forced = client().string("narrow");
  std::vector<Rates> found;
  if (!device.has_double || forced == "none" || forced == "float") return found;
  if (!client().string("form").empty()) return found;

  for (const RatesRow& row : table.rows()) {
    const auto has_form = [&row](const Rates& rates) { return rates.form == row.rates.form; };
    const bool wanted = forced.empty() ? row.rates.int8 > 0 : forced == form_name(row.rates.form);
    if (wanted && is_named(device, row.device) &&
        std::none_of(found.begin(), found.end(), has_form)) {
      found.push_back(row.rates);
      found.back().forced = !forced.empty();
    }
  }
  if (found.empty() && !forced.empty()) {
    throw Error(ErrorKind::Option, text("options(clstats.narrow) asks for the \"", forced,
                                        "\" form, which the device (", device.name,
                                        ") cannot run. Set the option to NULL."));
  }
  return found;
}

}  // namespace clstats
