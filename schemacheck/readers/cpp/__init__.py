"""Reads operator declarations and kernels from C++, CUDA, HIP and Objective-C++, as text.

`language` knows C++ and nothing of torch. `bindings` follows `TORCH_LIBRARY` blocks and the calls in them.
`signatures` works out the schemas that the compiler would infer. Whatever may declare an operator and cannot be
followed becomes a gap.
"""
