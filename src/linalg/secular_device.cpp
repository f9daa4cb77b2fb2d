// Secular equations on the device, so that only vectors of their order travel.
#include <algorithm>

#include "linalg/secular.h"
#include "runtime/context.h"

namespace clstats {
namespace {

class DeviceSecularSolver : public SecularSolver {
 public:
  DeviceSecularSolver(Kind kind, Size order)
      : kind_(kind),
        context_(*kind.context),
        program_(context_.fit_groups(64, ProgramSpec()
                                             .add("linalg/utils")
                                             .add("linalg/secular_arguments")
                                             .add("linalg/group_total")
                                             .add("linalg/secular")
                                             .define("SERIAL", Size{0})
                                             .define("REAL", kind.type)
                                             .define("WIDE", DType::Double))),
        equation_(room_for<double>(2 * order)),
        roots_(room_for<SecularRoot>(order)),
        places_(room_for<cl_int>(2 * order)),
        rotations_(room_for<GivensRotation>(order)) {}

 private:
  std::vector<SecularRoot> find_roots(const SecularEquation& equation) override;
  Matrix find_vectors(const SecularEquation& equation, const std::vector<cl_int>& choices) override;

  template <typename T>
  Buffer room_for(Size count) const {
    return context_.pool().acquire(count * static_cast<Size>(sizeof(T)));
  }
  template <typename T>
  void send(const std::vector<T>& values, const Buffer& to) const {
    context_.write(to, values.data(), static_cast<Size>(values.size() * sizeof(T)));
  }

  // A group's cost is at least that of its sums across work-items.
  void run(Kernel& kernel, Size groups, Size length) const {
    kernel.run_paced(groups, program_.group, static_cast<double>(length + 16 * program_.group));
  }

  Kind kind_;
  Context& context_;
  FittedProgram program_;
  Buffer equation_, roots_, places_, rotations_;
};

std::vector<SecularRoot> DeviceSecularSolver::find_roots(const SecularEquation& equation) {
  const auto count = static_cast<Size>(equation.poles.size());
  std::vector<double> both = equation.poles;
  both.insert(both.end(), equation.weights.begin(), equation.weights.end());
  send(both, equation_);
  const Real rho{DType::Double, equation.rho};
  run(program_.kernel("find_roots").bind(equation_, count, rho, roots_), count, count);
  run(program_.kernel("refit_weights").bind(equation_, count, roots_), count, count);
  std::vector<SecularRoot> roots(count);
  context_.read(roots_, roots.data(), count * static_cast<Size>(sizeof(SecularRoot)));
  return roots;
}

Matrix DeviceSecularSolver::find_vectors(const SecularEquation& equation,
                                         const std::vector<cl_int>& choices) {
  const Size n = equation.order;
  const auto wanted = static_cast<Size>(choices.size());
  std::vector<cl_int> places(n, -1);
  cl_int count = 0;
  for (const Size element : equation.elements) places[element] = count++;
  places.insert(places.end(), choices.begin(), choices.end());
  send(places, places_);
  send(equation.rotations, rotations_);

  Matrix out = Matrix::allocate(kind_, n, wanted);
  run(program_.kernel("write_vectors")
          .bind(equation_, Size{count}, roots_, places_, n, out.buffer()),
      wanted, n);
  if (!equation.rotations.empty()) {
    program_.kernel("rotate_vectors")
        .bind(rotations_, static_cast<Size>(equation.rotations.size()), n, wanted, out.buffer())
        .launch_groups(ceil_div(wanted, program_.group), program_.group);
  }
  return out;
}

}  // namespace

std::unique_ptr<SecularSolver> secular_solver_on_device(Kind kind, Size order) {
  return std::make_unique<DeviceSecularSolver>(kind, order);
}

}  // namespace clstats
