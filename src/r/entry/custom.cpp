// Entry points for the kernels and the C++ that users write.
#include "custom/launch.h"

#include "r/api.h"
#include "r/boundary.h"

namespace clstats {
namespace {

std::shared_ptr<const CustomProgram> program_from_r(Context& context, SEXP source,
                                                    const std::string& label) {
  return custom_program(context, std::string(RAW(source), RAW(source) + XLENGTH(source)), label);
}

// For each kernel, the name, type and space of one parameter after another.
SEXP cpp_custom_kernels(int context, SEXP source, const std::string& label) {
  const auto program = program_from_r(Context::get(context), source, label);
  ListBuilder kernels;
  for (const auto& [name, kernel] : *program) {
    std::vector<std::string> words;
    for (const CustomParameter& parameter : kernel.parameters()) {
      words.insert(words.end(), {parameter.name, parameter.type, parameter.space});
    }
    kernels.add(name.c_str(), words);
  }
  return kernels.list();
}
CLSTATS_ENTRY(cpp_custom_kernels);

// R has checked that a whole number fits its type.
CustomArgument custom_argument(const std::string& type, double number) {
  if (type == "object") return static_cast<std::size_t>(number) - 1;
  if (type == "int") return CustomValue(static_cast<cl_int>(number));
  if (type == "uint") return CustomValue(static_cast<cl_uint>(number));
  if (type == "long" || type == "ulong") return CustomValue(static_cast<cl_long>(number));
  if (type == "double") return CustomValue(number);
  float single = 0;
  if (!convert(DType::Double, reinterpret_cast<const char*>(&number), DType::Float,
               reinterpret_cast<char*>(&single), 1)) {
    warn_out_of_range(DType::Float);
  }
  return CustomValue(single);
}

template <typename T>
T item_of(SEXP list, R_xlen_t position) {
  return from_r<T>(VECTOR_ELT(list, position));
}

// list(kernel, grid, types, numbers)
CustomLaunch launch_from_r(SEXP launch) {
  CustomLaunch out{item_of<std::string>(launch, 0), {}, {}};
  for (const double extent : item_of<std::vector<double>>(launch, 1)) {
    out.grid.push_back(static_cast<Size>(extent));
  }
  const auto types = item_of<std::vector<std::string>>(launch, 2);
  const auto numbers = item_of<std::vector<double>>(launch, 3);
  for (std::size_t k = 0; k < types.size(); ++k) {
    out.arguments.push_back(custom_argument(types[k], numbers.at(k)));
  }
  return out;
}

// Each object is list(address, padded rows, padded columns, written).
void cpp_run_custom(int number, SEXP source, const std::string& label, SEXP objects,
                    SEXP launches) {
  std::vector<CustomObject> given;
  for (R_xlen_t k = 0; k < XLENGTH(objects); ++k) {
    SEXP object = VECTOR_ELT(objects, k);
    given.push_back({item_of<Matrix>(object, 0), item_of<Size>(object, 1), item_of<Size>(object, 2),
                     item_of<bool>(object, 3)});
  }
  std::vector<CustomLaunch> planned;
  for (R_xlen_t k = 0; k < XLENGTH(launches); ++k) {
    planned.push_back(launch_from_r(VECTOR_ELT(launches, k)));
  }
  Context& context = Context::get(number);
  run_custom(context, *program_from_r(context, source, label), given, planned);
}
CLSTATS_ENTRY(cpp_run_custom);

void cpp_lend(const Matrix& x, SEXP request_pointer) { grant_loan(x, request_pointer); }
CLSTATS_ENTRY(cpp_lend);

}  // namespace
}  // namespace clstats
