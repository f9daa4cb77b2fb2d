// What the tables under inst/kernels share: comma-separated rows, each for some devices.
#pragma once

#include <algorithm>
#include <sstream>
#include <vector>

#include "runtime/client.h"
#include "runtime/devices.h"
#include "runtime/error.h"
#include "runtime/program.h"

namespace clstats {

// Whether a row's first field covers the device.
bool is_named(const Device& device, const std::string& name);

class TableLine {
 public:
  explicit TableLine(const std::string& line) : fields_(line) {}

  std::string word();

  template <typename Number>
  Number read(Number& into) {
    if (!(std::istringstream(word()) >> into)) fields_.setstate(std::ios::failbit);
    return into;
  }

  // The place of `name` among `names`.
  template <typename Names>
  Size choice(const Names& names, const std::string& name) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found != names.end()) return found - names.begin();
    fields_.setstate(std::ios::failbit);
    return 0;
  }

  bool failed() const { return fields_.fail(); }

 private:
  std::istringstream fields_;
};

// The file that a setting names, read again when the setting changes.
template <typename Row>
class Table {
 public:
  // `parse` says whether the row makes sense.
  Table(const char* setting, bool (*parse)(TableLine&, Row&)) : setting_(setting), parse_(parse) {}

  const std::vector<Row>& rows() {
    const std::string path = client().string(setting_);
    if (path == path_) return rows_;

    std::vector<Row> rows;
    std::istringstream lines(read_text_file(path));
    for (std::string line; std::getline(lines, line);) {
      if (line.empty() || line[0] == '#' || line.compare(0, 7, "device,") == 0) continue;
      TableLine fields(line);
      if (!parse_(fields, rows.emplace_back()) || fields.failed()) {
        throw Error(ErrorKind::Option,
                    text("The ", setting_, " table '", path, "' has a bad row: ", line));
      }
    }
    rows_ = std::move(rows);
    path_ = path;
    return rows_;
  }

 private:
  const char* setting_;
  bool (*parse_)(TableLine&, Row&);
  std::string path_;
  std::vector<Row> rows_;
};

}  // namespace clstats
