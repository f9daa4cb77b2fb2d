#include "random/variates.h"

#include <algorithm>
#include <array>

#include "random/parameters.h"
#include "random/streams.h"
#include "runtime/error.h"

namespace clstats {
namespace {

constexpr cl_uint kInvalidVariate = 1, kOverflowedCount = 2;

struct Law {
  const char* name;
  bool counts;
};

constexpr std::array<Law, 9> kLaws{{{"poisson", true},
                                    {"binomial", true},
                                    {"gamma", false},
                                    {"chisq", false},
                                    {"beta", false},
                                    {"t", false},
                                    {"noncentral_chisq", false},
                                    {"noncentral_beta", false},
                                    {"noncentral_t", false}}};

const Law& find_law(const std::string& name) {
  for (const Law& law : kLaws) {
    if (name == law.name) return law;
  }
  throw Error(ErrorKind::Internal, "Unknown distribution.");
}

}  // namespace

Matrix fill_variates(const Matrix& out, const std::string& name,
                     const std::vector<Matrix>& parameters, const Matrix& stream) {
  if (out.size() == 0) return stream;
  Context& context = out.context();
  const Law& law = find_law(name);
  const Parameters given(parameters, out, context.real_for(out.type()));
  Kernel& kernel = context.kernel(given.program()
                                      .add("random/substreams")
                                      .add("random/rejection")
                                      .add("random/laws/counts")
                                      .add("random/laws/gamma")
                                      .add("random/variates")
                                      .define_word("LAW", law.name)
                                      .define("OUT", out.type())
                                      .define("COUNTS", static_cast<Size>(law.counts))
                                      .define("INVALID", kInvalidVariate)
                                      .define("OVERFLOWED", kOverflowedCount),
                                  "variates");
  const Buffer findings = context.zeros(sizeof(cl_uint));
  given.bind(kernel.bind(out.buffer(), findings));
  Matrix after = walk_substreams(kernel, stream, out.size());

  cl_uint found = 0;
  context.read(findings, &found, sizeof found);
  if ((found & kInvalidVariate) != 0) client().warn("NAs produced");
  if ((found & kOverflowedCount) != 0) {
    client().warn("Counts beyond the integer range became NA. Ask for type = \"double\".");
  }
  return after;
}

}  // namespace clstats
