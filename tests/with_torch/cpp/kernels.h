// Kernels with no schemas. test_cpp_builds.py gives each of them many, one at a time, and sees which torch accepts.
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/tensor.h>
#include <torch/library.h>

#include "audio.h"

namespace kernels {
using at::Tensor;
using c10::SymInt;
using std::optional;

template <class T> void takes(T value) {}
template <class T, class U> void takes_two(T first, U second) {}
template <class T> T gives() { throw std::runtime_error("not to be called"); }
void keyed(c10::DispatchKeySet keys, const Tensor& value) {}
void boxed(const c10::OperatorHandle&, torch::jit::Stack*) {}
int64_t stable(torch::stable::Tensor x, int64_t n) { return n; }

TORCH_LIBRARY_IMPL(takes, CPU, m) {
  m.impl("tensor", &takes<const Tensor&>);
  m.impl("written_tensor", &takes<Tensor&>);
  m.impl("optional_tensor", &takes<const optional<Tensor>&>);
  m.impl("tensors", &takes<at::TensorList>);
  m.impl("optional_tensors", &takes<const c10::List<optional<Tensor>>&>);
  m.impl("int", &takes<int64_t>);
  m.impl("optional_int", &takes<optional<int64_t>>);
  m.impl("ints", &takes<at::IntArrayRef>);
  m.impl("two_ints", &takes<std::array<int64_t, 2>>);
  m.impl("optional_ints", &takes<at::OptionalIntArrayRef>);
  m.impl("nested_ints", &takes<std::vector<std::vector<int64_t>>>);
  m.impl("symint", &takes<SymInt>);
  m.impl("optional_symint", &takes<optional<SymInt>>);
  m.impl("optional_symint_by_reference", &takes<const optional<SymInt>&>);
  m.impl("symints", &takes<c10::SymIntArrayRef>);
  m.impl("symints_by_reference", &takes<const c10::SymIntArrayRef&>);
  m.impl("optional_symints", &takes<at::OptionalSymIntArrayRef>);
  m.impl("float", &takes<double>);
  m.impl("symfloat", &takes<c10::SymFloat>);
  m.impl("bool", &takes<bool>);
  m.impl("symbool", &takes<c10::SymBool>);
  m.impl("scalar", &takes<const at::Scalar&>);
  m.impl("str", &takes<std::string_view>);
  m.impl("dtype", &takes<at::ScalarType>);
  m.impl("optional_dtype", &takes<optional<at::ScalarType>>);
  m.impl("layout", &takes<at::Layout>);
  m.impl("device", &takes<at::Device>);
  m.impl("generator", &takes<at::Generator>);
  m.impl("any", &takes<c10::IValue>);
  m.impl("tuple", &takes<std::tuple<int64_t, Tensor>>);
  m.impl("dict", &takes<c10::Dict<std::string, int64_t>>);
  m.impl("track", &takes<const c10::intrusive_ptr<audio::Track>&>);
  m.impl("keyed", &keyed);
  m.impl("boxed", torch::CppFunction::makeFromBoxedFunction<&boxed>());
  m.impl("int_and_int", &takes_two<int64_t, int64_t>);
  m.impl("symint_and_int", &takes_two<SymInt, int64_t>);
  m.impl("symint_and_ints", &takes_two<SymInt, at::IntArrayRef>);
}

TORCH_LIBRARY_IMPL(gives, CPU, m) {
  m.impl("nothing", &gives<void>);
  m.impl("tensor", &gives<Tensor>);
  m.impl("written_tensor", &gives<Tensor&>);
  m.impl("optional_tensor", &gives<optional<Tensor>>);
  m.impl("tensors", &gives<std::vector<Tensor>>);
  m.impl("one", &gives<std::tuple<Tensor>>);
  m.impl("two", &gives<std::tuple<Tensor, Tensor>>);
  m.impl("int", &gives<int64_t>);
  m.impl("symint", &gives<SymInt>);
  m.impl("dtype", &gives<at::ScalarType>);
}

STABLE_TORCH_LIBRARY_IMPL(stable, CPU, m) { m.impl("f", TORCH_BOX(&stable)); }
}  // namespace kernels
