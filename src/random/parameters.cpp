#include "random/parameters.h"

#include <cstring>

#include "matrix/copy.h"
#include "random/streams.h"

namespace clstats {

Parameters::Parameters(const std::vector<Matrix>& values, const Matrix& out, DType real)
    : real_(real), stored_(real) {
  // Narrowing would take a vector through the host.
  for (const Matrix& x : values) {
    if (!x.on_device()) continue;
    out.context().require_same(x.context());
    stored_ = promote(stored_, x.type());
  }
  for (const Matrix& x : values) {
    Parameter& parameter = parameters_.emplace_back(Parameter{std::nullopt, {real}});
    if (x.size() == 0) {
      put_missing(real, parameter.value.bytes.data());
    } else if (x.size() == 1 && !x.on_device()) {
      const Matrix number = copy_as(x, x.kind().of(real));
      std::memcpy(parameter.value.bytes.data(), number.element(0), size_of(real));
    } else {
      const Matrix used = x.size() > out.size() ? x.flattened().block({0, out.size()}, {0, 1}) : x;
      const Kind kind = out.kind().of(stored_);
      const bool copies = used.shares_storage(out) || !used.is_contiguous();
      parameter.vector = copies ? copy_as(used, kind) : strided_as(used, kind);
    }
  }
}

ProgramSpec Parameters::program() const {
  return jump_ahead_program()
      .add("random/parameters")
      .define("REAL", real_)
      .define("PARAMETER", stored_);
}

void Parameters::bind(Kernel& kernel) const {
  for (const auto& [vector, value] : parameters_) {
    if (vector) {
      kernel.bind_more(vector->buffer(), vector->offset(), vector->size(), value);
    } else {
      kernel.bind_more(Buffer(), Size{0}, Size{0}, value);
    }
  }
}

}  // namespace clstats
