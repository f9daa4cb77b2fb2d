#include "r/api.h"

#include "../../inst/include/clstats/api.h"
#include "matrix/copy.h"
#include "runtime/error.h"

namespace clstats {
namespace {

struct Loan : clstats_view {
  Matrix matrix;
  Storage memory;  // Stays, even if the matrix is given another.
  bool writable;
};

struct LoanRequest {
  SEXP object;
  bool on_device;
  const char* type;
  bool writable;
  std::unique_ptr<Loan> loan;
};

std::array<std::string, 2>& loan_failure() {
  static std::array<std::string, 2> kind_and_message;
  return kind_and_message;
}

// R checks the object, calls cpp_lend(), and catches the errors of both. May jump.
void ask_for_loan(void* data) {
  const auto& request = *static_cast<LoanRequest*>(data);
  // In a list, the object is not evaluated.
  SEXP wanted = PROTECT(Rf_allocVector(VECSXP, 4));
  SET_VECTOR_ELT(wanted, 0, request.object);
  SET_VECTOR_ELT(wanted, 1, Rf_ScalarLogical(static_cast<int>(request.on_device)));
  SET_VECTOR_ELT(wanted, 2, Rf_mkString(request.type));
  SET_VECTOR_ELT(wanted, 3, R_MakeExternalPtr(data, R_NilValue, R_NilValue));
  SEXP failure = PROTECT(call_package("lend_matrix", {wanted}));
  for (R_xlen_t k = 0; k < Rf_xlength(failure); ++k) {
    loan_failure()[k] = Rf_translateChar(STRING_ELT(failure, k));
  }
  UNPROTECT(2);
}

const clstats_view* open_view(SEXP object, int on_device, const char* type, int writable) {
  LoanRequest request{object, on_device != 0, type, writable != 0, nullptr};
  loan_failure() = {"interrupt", "The call was interrupted."};
  PROTECT(object);
  const bool ended = R_ToplevelExec(ask_for_loan, &request) == TRUE;
  UNPROTECT(1);
  return ended ? request.loan.release() : nullptr;
}

void close_view(const clstats_view* view) {
  const std::unique_ptr<const Loan> loan(static_cast<const Loan*>(view));
  // A snapshot that was taken during the loan is out of date.
  if (!loan || !loan->writable) return;
  ++loan->matrix.storage().writes;
  --loan->matrix.storage().writable_loans;
}

const clstats_api* get_api() {
  static const clstats_api api{CLSTATS_API_VERSION, open_view, close_view,
                               [] { return loan_failure()[0].c_str(); },
                               [] { return loan_failure()[1].c_str(); }};
  return &api;
}

}  // namespace

void grant_loan(const Matrix& x, SEXP request_pointer) {
  auto& request = *static_cast<LoanRequest*>(R_ExternalPtrAddr(request_pointer));
  if (request.writable) open_for_writing(x, x.type());
  const Matrix lent = request.writable ? x : strided_as(x, x.kind());
  if (!lent.is_strided()) throw Error(ErrorKind::Type, "This view cannot be written in place.");

  clstats_view view{};
  view.rows = lent.rows();
  view.cols = lent.cols();
  view.offset = lent.offset();
  view.stride = lent.leading_dim();
  if (lent.on_device()) {
    view.memory = lent.buffer().get();
    view.device = lent.context().device().id;
    view.context = lent.context().handle();
    view.queue = lent.context().queue();
  } else {
    view.memory = lent.element(0);
  }
  request.loan = std::make_unique<Loan>(Loan{view, lent, lent.storage(), request.writable});
  if (request.writable) ++lent.storage().writable_loans;
}

void register_api() {
  R_RegisterCCallable("clstats", "clstats_get_api",
                      reinterpret_cast<DL_FUNC>(reinterpret_cast<void*>(&get_api)));
}

}  // namespace clstats
