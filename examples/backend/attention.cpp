// A back end that was written for PyTorch 2.0. Later releases have given this operator two more arguments.
#include <torch/library.h>

at::Tensor attend(const at::Tensor& query, const at::Tensor& key, const at::Tensor& value,
                  const std::optional<at::Tensor>& attn_mask, double dropout_p, bool is_causal);

TORCH_LIBRARY_IMPL(aten, PrivateUse1, m) {
  m.impl("scaled_dot_product_attention", &attend);
}
