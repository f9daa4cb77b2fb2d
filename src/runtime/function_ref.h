// A callback that is only borrowed, as C++26's std::function_ref. It allocates nothing, and is far
// quicker to compile than std::function.
#pragma once

namespace clstats {

template <typename Signature>
class FunctionRef;

// For parameters only: it must not outlive the lambda that it was made from.
template <typename Result, typename... Parameters>
class FunctionRef<Result(Parameters...)> {
 public:
  template <typename Callable>
  FunctionRef(const Callable& callable) : callable_(&callable), call_(&call<Callable>) {}

  Result operator()(Parameters... arguments) const { return call_(callable_, arguments...); }

 private:
  template <typename Callable>
  static Result call(const void* callable, Parameters... arguments) {
    return (*static_cast<const Callable*>(callable))(arguments...);
  }

  const void* callable_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace clstats
