// Every schema here is inferred. test_cpp_builds.py builds this file, and compares the registry with what we read.
#include <torch/library.h>

#include "audio.h"

namespace audio {
Channels split(const at::Tensor& wave, Rate rate) { return {}; }
at::Tensor frame(const at::Tensor& wave, WINDOW_PARAMETERS) { return wave; }
DECLARE_FILTER(low) { return wave; }
void Track::append(at::Tensor samples, bool normalise) {}
}  // namespace audio

namespace fx = audio::effects;

namespace {
using namespace at;
using std::optional, std::vector;

Tensor& words(Tensor& out, Tensor const& in, long a, DeviceIndex b, const double& c, std::string_view d) { return out; }
std::tuple<ScalarType, SymInt> enums(Layout, MemoryFormat, optional<Device>, optional<Generator>, c10::IValue) {
  return {};
}
c10::complex<double> lists(IntArrayRef, OptionalSymIntArrayRef, TensorList, const c10::List<optional<Tensor>>&,
                           std::array<bool, 2>, optional<vector<vector<double>>>) {
  return {};
}
std::tuple<std::tuple<Tensor, bool>> pair_of(std::tuple<int64_t, std::string> key) { return {}; }
auto late(c10::DispatchKeySet, const Tensor& x) -> std::tuple<> { return {}; }
template <class T, int Width = 4> vector<T> repeat(T value, int64_t times) { return {}; }
Tensor fade(Tensor x) { return x; }
Tensor fade(Tensor x, double seconds) { return x; }
audio::Rate rate_of(const c10::intrusive_ptr<audio::Track>& track) { return track->rate; }

struct Mixer final : c10::OperatorKernel {
  using Weights = vector<double>;
  Tensor operator()(TensorList waves, Weights weights) { return {}; }
  static double peak(const Tensor& wave) { return 0; }
};
}  // namespace

TORCH_LIBRARY(audio, m) {
  using audio::Track;
  m.class_<Track>("Recording")
      .def(torch::init<audio::Rate, std::string>(), "", {torch::arg("rate"), torch::arg("title") = "a \"b\"\n"})
      .def("append", &Track::append)
      .def("marks", &Track::marks)
      .def("render", &Track::render)
      .def("is_empty", &Track::is_empty)
      .def("cut", static_cast<Tensor (Track::*)(double, double)>(&Track::cut))
      .def("rate_again", &rate_of)
      .def("heading", [](const c10::intrusive_ptr<Track>& self) { return self->title; })
      .def("tune", &Track::tune, "Every kind of constant.",
           {torch::arg("a") = audio::kBlock / 2 - 1, torch::arg("b") = -0x10, torch::arg("c") = 0.1f,
            torch::arg("d") = 3, torch::arg("e") = -2.5e3, torch::arg("f") = std::string("x" "y"),
            torch::arg("g") = true, torch::arg("h") = torch::arg::none()})
      .def("convert", &Track::convert, "",
           {torch::arg("dtype") = at::kLong, torch::arg("device") = Device(kCPU),
            torch::arg("gains") = vector<double>{1, 0.3}, torch::arg("names") = vector<std::string>{},
            torch::arg("seed") = std::nullopt})
      .def_static("usual_rate", &Track::usual_rate)
      .def_readwrite("rate", &Track::rate)
      .def_readonly("title", &Track::title)
      .def_property("gain", &Track::gain, &Track::set_gain)
      .def_pickle([](const c10::intrusive_ptr<Track>& self) -> audio::Counted<std::string> { return {}; },
                  [](audio::Counted<std::string> state) { return c10::make_intrusive<Track>(0, ""); });

  using Ring = audio::Ring<Tensor>;
  m.class_<Ring>("Ring")
      .def(torch::init([](int64_t capacity) { return c10::make_intrusive<Ring>(); }))
      .def("put", &Ring::put)
      .def("take", &Ring::take);

  m.def("split", &audio::split);
  m.def("frame", TORCH_FN(audio::frame));
  m.def("low_pass", audio::low_filter);
  m.def("stretch", &fx::stretch);
  m.def("is_silent", &::audio::is_silent);
  m.def("words", &words);
  m.def("enums", &enums);
  m.def("lists", &lists);
  m.def("pair_of", &pair_of);
  m.def("late", torch::dispatch(c10::DispatchKey::CPU, &late));
  m.def("repeat.str", &repeat<std::string>);
  m.def("audio::repeat.Tensor", &repeat<Tensor, 2>);
  m.def("fade", static_cast<Tensor (*)(Tensor, double)>(fade));
  m.def("rate_of", &rate_of);
  m.def("peak", &Mixer::peak);
  const auto held = &audio::split;
  m.def("held", held);
  m.def("same", +[](const Tensor& x, bool) { return x; });
  m.def("both", [](Tensor x, double y) { return std::make_tuple(x, y); });
  m.def("log", [](std::string line) {});
}

static auto registry = torch::RegisterOperators("audio::old_split", &audio::split)
                           .op("audio::mix", torch::RegisterOperators::options().kernel<Mixer>(c10::DispatchKey::CPU));

#include "kernels.h"
