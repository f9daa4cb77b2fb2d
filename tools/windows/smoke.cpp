// Runs the layers below R, for tools/check-windows. Each line of output is one check.
//
//   smoke no-loader | no-driver
//   smoke cold | warm           with an empty program cache, and then with what that run left
//
// It works in a folder that holds kKernels, a copy of inst/kernels with CRLF.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>

#include "matrix/copy.h"
#include "pairwise/store.h"
#include "runtime/device_slots.h"
#include "runtime/error.h"
#include "runtime/platform.h"
#include "runtime/program_cache.h"

namespace clstats {
namespace {

// No single code page has these letters.
const std::string kKernels = "kernels é ж 数";
const std::string kCache = "cache é ж 数/clstats";

class PlainClient : public Client {
 public:
  double number(const char* setting) override {
    static const std::map<std::string, double> settings{
        {"memory_limit", std::numeric_limits<double>::infinity()},
        {"host_memory", -1},
        {"threads", 2},
        {"cache_pocl", 1},
        {"fusion", 0}};
    return settings.at(setting);
  }
  std::string string(const char* setting) override {
    const std::string name = setting;
    if (name == "tuning" || name == "rates") return text(kKernels, "/", name, ".csv");
    return name == "kernel_dir" ? kKernels : name == "cache_dir" ? kCache : "";
  }
  HostAllocation allocate(DType type, Size count) override {
    auto bytes = std::make_shared<std::vector<char>>(count * size_of(type));
    return {bytes, bytes->data()};
  }
  void prepare_drivers(double /*address_space*/) override {}
  void collect_garbage(bool /*full*/) override {}
  void check_interrupt() override {}
  void report_progress(double /*share*/) override {}
  void report_build(double /*seconds*/) override {}
  void count_download(Size /*bytes*/) override {}
  void warn(const std::string& message) override { throw std::runtime_error(message); }
};

int failures = 0;

void expect(bool holds, const char* what) {
  std::printf("%s %s\n", holds ? "ok    " : "FAILED", what);
  if (!holds) ++failures;
}

double* values_of(const Matrix& x) { return reinterpret_cast<double*>(x.element(0)); }

Matrix random_matrix(Context& context, Size rows, Size cols) {
  Matrix x = Matrix::allocate({&context, Place::Host, DType::Double}, rows, cols);
  std::mt19937_64 bits(1);
  std::normal_distribution<double> normal;
  std::generate_n(values_of(x), x.size(), [&] { return normal(bits); });
  return x;
}

void check_without_devices(bool has_loader) {
  expect(load_failure("OpenCL.dll").empty() == has_loader,
         has_loader ? "OpenCL.dll loads" : "OpenCL.dll does not load");
  expect(inventory().platforms.empty(), "there is no platform");
  if (has_loader) return;
  cl_int status = CL_SUCCESS;
  expect(clCreateBuffer(nullptr, 0, 1, nullptr, &status) == nullptr && status != CL_SUCCESS,
         "a call fails by its status");
}

void check_system() {
  const double room = free_system_memory("");
  expect(room > kMiB && std::isfinite(room), "free memory is measured");
  const int first = claim_device_slot("smoke");
  expect(first >= 0 && claim_device_slot("smoke") > first, "a device slot is claimed once");
  expect(read_text_file(kKernels + "/common.cl").find('\r') == std::string::npos, "CRLF is read");
}

void check_cache_entries() {
  namespace fs = std::filesystem;
  const std::string folder = kCache + "-entries";
  const std::string binary("a\r\n\0\x1a\nb", 7);  // What text mode would change.
  store_cached(folder, "key", "earlier");
  store_cached(folder, "key", binary);
  expect(load_cached(folder, "key") == binary, "a cache entry is replaced, and keeps its bytes");

  const std::vector<fs::path> files{fs::directory_iterator(L"cache é ж 数/clstats-entries"), {}};
  expect(files.size() == 1, "it is one file, in the folder of that name");
  std::ofstream(files.at(0), std::ios::app) << "damage";
  expect(load_cached(folder, "key").empty(), "a damaged entry is a miss");
}

// Large enough for threads and pinned memory.
void check_transfer(Context& context) {
  const Matrix x = random_matrix(context, 3001, 1000);
  const Matrix back = copy_as(copy_as(x, x.kind().at(Place::Device)), x.kind());
  expect(std::equal(values_of(x), values_of(x) + x.size(), values_of(back)),
         "24 MB go to the device and back");
}

void check_distances(Context& context, Size rows, Size cols, Place place) {
  const Matrix x = random_matrix(context, rows, cols);
  const Matrix square = copy_as(
      distances(copy_as(x, x.kind().at(place)), nullptr, find_metric("euclidean"), 2), x.kind());
  bool close = true;
  for (Size i = 0; i < rows; ++i) {
    for (Size j = 0; j < rows; ++j) {
      double sum = 0;
      for (Size k = 0; k < cols; ++k) {
        const double difference = values_of(x)[i + k * rows] - values_of(x)[j + k * rows];
        sum += difference * difference;
      }
      const double error = std::abs(values_of(square)[i + j * rows] - std::sqrt(sum));
      close = close && error <= 1e-12 * std::sqrt(sum);
    }
  }
  expect(close, text("dist of ", rows, " x ", cols, " agrees with direct sums").c_str());
}

void run(const std::string& situation) {
  if (situation == "no-loader" || situation == "no-driver") {
    return check_without_devices(situation == "no-driver");
  }
  const bool cold = situation == "cold";
  Context& context = Context::get(1);
  if (cold) {
    check_system();
    check_cache_entries();
    check_transfer(context);
  }
  check_distances(context, 131, 7, Place::Device);
  check_distances(context, 301, 70, Place::Host);
  expect((context.usage().compiled > 0) == cold,
         cold ? "programs were compiled" : "every program came from the cache");
}

}  // namespace

Client& client() {
  static PlainClient instance;
  return instance;
}

}  // namespace clstats

int main(int count, char** words) {
  try {
    clstats::run(count > 1 ? words[1] : "cold");
  } catch (const std::exception& error) {
    clstats::expect(false, error.what());
  }
  return clstats::failures > 0 ? 1 : 0;
}
