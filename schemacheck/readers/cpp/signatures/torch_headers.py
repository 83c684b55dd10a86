"""What the headers of torch and of the standard library declare, since they are not in the tree.

This is read as C++ before every file, so `using namespace at` and the like work as they do for the compiler. It holds
only what a schema can be made of. An enumeration is written as a class with constants, as we read no more of it.
"""

from __future__ import annotations

# The short name, as in `kFloat`, is the same word. Each number is what torch prints for a default.
_SCALAR_TYPES = {
    "Byte": 0,
    "Char": 1,
    "Short": 2,
    "Int": 3,
    "Long": 4,
    "Half": 5,
    "Float": 6,
    "Double": 7,
    "ComplexHalf": 8,
    "ComplexFloat": 9,
    "ComplexDouble": 10,
    "Bool": 11,
    "BFloat16": 15,
}
_SIZED_SCALAR_TYPES = {
    "UInt8": 0,
    "Int8": 1,
    "Int16": 2,
    "Int32": 3,
    "Int64": 4,
    "Float16": 5,
    "Float32": 6,
    "Float64": 7,
}
_LAYOUTS = {"Strided": 0, "Sparse": 1}
_MEMORY_FORMATS = {"Contiguous": 0, "Preserve": 1, "ChannelsLast": 2, "ChannelsLast3d": 3}
_DEVICE_TYPES = {"CPU": '"cpu"', "CUDA": '"cuda"', "XPU": '"xpu"', "Meta": '"meta"'}


def _constants(type_name: str, values: dict[str, int] | dict[str, str], prefix: str = "") -> str:
    return " ".join(f"static constexpr {type_name} {prefix}{name} = {value};" for name, value in values.items())


TORCH_HEADERS = f"""
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long;

namespace std {{
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
class string; class string_view; class nullopt_t;
constexpr nullopt_t nullopt = {{}};
template <class T> class optional;
template <class T> class vector;
template <class T> class function;
template <class T> class shared_ptr;
template <class T> class unique_ptr;
template <class T, int N> class array;
template <class... T> class tuple;
template <class K, class V> class unordered_map;
}}

namespace c10 {{
using std::optional; using std::nullopt; using std::string_view;
class Scalar; class Device; class Storage; class Stream; class QScheme; class IValue; class DispatchKeySet;
class SymInt; class SymFloat; class SymBool;
struct ScalarType {{ {_constants("ScalarType", _SCALAR_TYPES)} }};
struct Layout {{ {_constants("Layout", _LAYOUTS)} }};
struct MemoryFormat {{ {_constants("MemoryFormat", _MEMORY_FORMATS)} }};
struct DeviceType {{ {_constants("DeviceType", _DEVICE_TYPES)} }};
{_constants("ScalarType", _SCALAR_TYPES, "k")}
{_constants("Layout", _LAYOUTS, "k")}
{_constants("DeviceType", _DEVICE_TYPES, "k")}
template <class T> class complex;
template <class T> class ArrayRef;
template <class T> class OptionalArrayRef;
template <class T> class List;
template <class T> class IListRef;
template <class T> class intrusive_ptr;
template <class K, class V> class Dict;
template <class T> intrusive_ptr<T> make_intrusive();
using DeviceIndex = int8_t;
using IntArrayRef = ArrayRef<int64_t>;
using SymIntArrayRef = ArrayRef<SymInt>;
using OptionalIntArrayRef = OptionalArrayRef<int64_t>;
}}

namespace at {{
using namespace c10;
class Tensor {{
  int64_t dim(); int64_t numel(); int64_t size(int64_t);
  Tensor clone(); Tensor contiguous();
}};
class Generator;
using TensorList = ArrayRef<Tensor>;
using ITensorListRef = IListRef<Tensor>;
using OptionalSymIntArrayRef = OptionalArrayRef<SymInt>;
}}

namespace torch {{
using namespace at;
using Dtype = ScalarType;
{_constants("ScalarType", _SIZED_SCALAR_TYPES, "k")}
struct arg {{ using none = IValue; }};
namespace autograd {{
using Variable = Tensor;
using variable_list = std::vector<Tensor>;
using tensor_list = std::vector<Tensor>;
}}
namespace jit {{ using c10::IValue; }}
namespace headeronly {{
using c10::ScalarType; using c10::Layout; using c10::MemoryFormat;
template <class T> using HeaderOnlyArrayRef = ArrayRef<T>;
using IntHeaderOnlyArrayRef = ArrayRef<int64_t>;
}}
namespace stable {{ class Tensor; class Device; }}
}}
"""
