// A vclMatrix as a ViennaCL matrix, without a copy. See help("clstats-cpp").
#ifndef CLSTATS_VIENNACL_H
#define CLSTATS_VIENNACL_H

#ifndef VIENNACL_WITH_OPENCL
#error "Compile with -DVIENNACL_WITH_OPENCL, so that all files see the same ViennaCL."
#endif

#include <map>
#include <viennacl/matrix.hpp>

#include "view.h"

namespace clstats {
namespace detail {

// Apart from ViennaCL's registry, and never destroyed: handles point at it without owning it, and
// the driver may be gone when the process exits.
inline viennacl::ocl::context& viennacl_context(const clstats_view& view) {
  static auto* known = new std::map<void*, std::unique_ptr<viennacl::ocl::context>>;
  std::unique_ptr<viennacl::ocl::context>& context = (*known)[view.context];
  if (!context) {
    std::unique_ptr<viennacl::ocl::context> made(new viennacl::ocl::context);
    const auto device = static_cast<cl_device_id>(view.device);
    made->cache_path("");  // A damaged file in ViennaCL's cache can crash the driver.
    made->add_device(device);
    made->init(static_cast<cl_context>(view.context));
    made->add_queue(device, static_cast<cl_command_queue>(view.queue));
    context = std::move(made);
  }
  return *context;
}

}  // namespace detail

// T is int, float or double, and is const for a view that only reads. Throws ViewError.
template <typename T>
class ViennaclView {
  using Plain = viennacl::matrix_base<typename std::remove_const<T>::type>;

 public:
  using Matrix = detail::ConstLike<T, Plain>;

  explicit ViennaclView(SEXP object) : loan_(detail::borrow<T>(object, true)) {
    const std::size_t stride = loan_->stride > 0 ? loan_->stride : 1;
    const std::size_t left = loan_->offset / stride;
    const std::size_t width = left + loan_->cols;
    const std::size_t bytes = loan_->stride * width * sizeof(T);
    if (bytes > UINT32_MAX) {
      throw ViewError("memory", "ViennaCL counts in 32 bits, so it cannot take a matrix of 4 GiB.");
    }
    viennacl::backend::mem_handle memory;
    memory.switch_active_handle_id(viennacl::OPENCL_MEMORY);
    memory.opencl_handle().context(detail::viennacl_context(*loan_));
    memory.raw_size(bytes);
    if (loan_->memory != nullptr) {
      memory.opencl_handle() = static_cast<cl_mem>(loan_->memory);
      memory.opencl_handle().inc();
    }
    matrix_.reset(new Plain(memory, loan_->rows, loan_->offset % stride, 1, loan_->stride,
                            loan_->cols, left, 1, width, false));
  }
  ViennaclView(const ViennaclView&) = delete;
  ViennaclView& operator=(const ViennaclView&) = delete;

  // Column-major and unpadded. Valid for as long as the view is.
  Matrix& matrix() & { return *matrix_; }

  // For the client's own ViennaCL objects, which would otherwise open a context of their own.
  viennacl::context context() const { return viennacl::context(detail::viennacl_context(*loan_)); }

 private:
  detail::Loan loan_;
  std::unique_ptr<Plain> matrix_;
};

}  // namespace clstats

#endif
