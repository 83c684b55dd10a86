#include <torch/library.h>

at::Tensor scale(const at::Tensor& x, double factor) { return x * factor; }

struct Queue : torch::CustomClassHolder {
  void push(at::Tensor x) {}
};

TORCH_LIBRARY(demo, m) {
  m.def("blur(Tensor x, int radius=1) -> Tensor");
  m.def("scale", &scale);
  m.def("elsewhere", &elsewhere);
  m.def(make_schema("crop", 2));
  m.class_<Queue>("Queue").def(torch::init<>()).def("push", &Queue::push);
}
