// Declarations that library.cpp reaches only through this header.
#pragma once
#include <ATen/core/Tensor.h>
#include <torch/custom_class.h>

#define AUDIO_EXPORT __attribute__((visibility("default")))
#define AUDIO_NAMESPACE effects
#define WINDOW_PARAMETERS int64_t length, std::optional<int64_t> hop
#define DECLARE_FILTER(name) at::Tensor name##_filter(const at::Tensor& wave, double cutoff)

namespace audio {
using Rate = int64_t;
typedef std::vector<at::Tensor> Channels;
template <typename T, typename Count = int64_t> using Counted = std::tuple<T, Count>;
constexpr int64_t kBlock = 1 << 9;

AUDIO_EXPORT Channels split(const at::Tensor&, Rate rate = 8000);
at::Tensor frame(const at::Tensor& wave, WINDOW_PARAMETERS);
DECLARE_FILTER(low);

namespace AUDIO_NAMESPACE {
// This hides the outer one.
using Rate = double;
inline Counted<at::Tensor> stretch(at::Tensor wave, Rate rate) { return {}; }
}  // namespace AUDIO_NAMESPACE

inline namespace v2 {
inline bool is_silent(const at::Tensor& wave, const at::Scalar& floor) { return true; }
}

class AUDIO_EXPORT Track : public torch::CustomClassHolder {
 public:
  using Marks = c10::Dict<std::string, double>;
  explicit Track(Rate rate, std::string title) : rate(rate), title(std::move(title)) {}
  void append(at::Tensor samples, bool normalise = false);
  Marks marks() const { return Marks(); }
  std::tuple<at::Tensor, Rate> render() const { return {}; }
  std::tuple<bool> is_empty() const { return {}; }
  double gain() const { return 1; }
  void set_gain(double) {}
  at::Tensor cut(int64_t end) { return {}; }
  at::Tensor cut(double start, double end) { return {}; }
  void tune(int64_t, int64_t, double, double, double, std::string, bool, std::optional<at::Tensor>) {}
  void convert(at::ScalarType, at::Device, std::vector<double>, std::vector<std::string>, std::optional<int64_t>) {}
  static Rate usual_rate(bool high) { return 0; }

  Rate rate;
  std::string title;
};

template <class Item>
struct Ring : torch::CustomClassHolder {
  void put(Item item) {}
  std::optional<Item> take(int64_t wait) { return {}; }
};
}  // namespace audio
