"""Which function a registration gives as a kernel, and how it takes its arguments."""

import pytest

from schemacheck.library.uses.cpp_kernels import Boxing
from tests.readers.cpp.signatures.reading import read

FUNCTIONS = "void f(int64_t n);\nstruct F { void operator()(int64_t n); };\n"
OLD_API = 'auto r = torch::RegisterOperators().op("n::f(int n) -> ()", torch::RegisterOperators::options()%s);'
MOVED_OPTIONS = OLD_API.replace(", torch::", ", std::move (torch::") % ").kernel<F>(torch::kCPU)"


def impl(function):
    return f'TORCH_LIBRARY_IMPL(n, CUDA, m) {{ m.impl("f", {function}); }}'


def define(more):
    return f'TORCH_LIBRARY(n, m) {{ m.def("f(int n) -> ()", {more}); }}'


@pytest.mark.parametrize(
    ("registration", "key", "boxing"),
    [
        (impl("f"), "CUDA", Boxing.UNBOXED),
        (impl("TORCH_FN(f)"), "CUDA", Boxing.UNBOXED),
        (impl("[](int64_t n) {}"), "CUDA", Boxing.UNBOXED),
        (impl("TORCH_BOX(&f)"), "CUDA", Boxing.STABLE),
        (impl("torch::kCPU, &f"), "CPU", Boxing.UNBOXED),
        (impl("torch::dispatch(c10::DispatchKey::Meta, TORCH_FN(f))"), "Meta", Boxing.UNBOXED),
        (impl("torch::dispatch (c10::DispatchKey:: Meta, TORCH_FN (f))"), "Meta", Boxing.UNBOXED),
        (define("&f"), "", Boxing.UNBOXED),
        (OLD_API % ".kernel<F>(c10::DispatchKey::CPU)", "CPU", Boxing.UNBOXED),
        (MOVED_OPTIONS, "CPU", Boxing.UNBOXED),
        (OLD_API % ".catchAllKernel<decltype(f), &f>()", "", Boxing.UNBOXED),
    ],
)
def test_each_way_to_give_a_function(registration, key, boxing):
    [kernel] = read(FUNCTIONS + registration).uses
    assert (kernel.op, kernel.key, kernel.boxing, kernel.location.line) == ("n::f", key, boxing, 3)
    assert [parameter.text for parameter in kernel.signature.parameters] == ["int64_t n"]


@pytest.mark.parametrize(
    "registration",
    [
        impl("torch::CppFunction::makeFromBoxedFunction<&g>()"),
        impl("torch::CppFunction::makeFallthrough()"),
        "void g(StableIValue* stack, uint64_t arguments, uint64_t results);" + impl("&g"),
    ],
)
def test_a_boxed_kernel_has_no_signature(registration):
    [kernel] = read(registration).uses
    assert (kernel.boxing, kernel.signature, kernel.unchecked) == (Boxing.BOXED, None, None)


@pytest.mark.parametrize("tags", ["{at::Tag::pt2_compliant_tag}", "tags", "my::kTags", "std::vector<at::Tag>{}"])
def test_tags_are_no_kernel(tags):
    assert read(f"std::vector<at::Tag> tags; {define(tags)}").uses == []


@pytest.mark.parametrize(
    ("registration", "reason"),
    [
        (impl("&elsewhere"), "no declaration of elsewhere is found"),
        (define("elsewhere"), "no declaration of elsewhere is found"),
        (impl("WRAP(f)"), "the function is computed"),
        ("TORCH_LIBRARY_IMPL(n, CPU, m) { m.impl(name(), &f); }", "its operator's name is computed"),
    ],
)
def test_a_kernel_that_cannot_be_followed_is_still_counted(registration, reason):
    assert [kernel.unchecked for kernel in read(FUNCTIONS + registration).uses] == [reason]
