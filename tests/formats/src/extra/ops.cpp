TORCH_LIBRARY(NAMESPACE, m) {
  m.def("blur(Tensor x, int radius=2) -> Tensor");
  m.def("crop(Tensor(a) x, SymInt[2] size) -> Tensor(a)");
}
