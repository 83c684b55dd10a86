"""How the names of C++ files end. The table of readers needs this before the reader itself is loaded."""

SUFFIXES = (
    *(".cpp", ".cc", ".cxx", ".c++", ".cu", ".hip", ".mm", ".sycl"),
    *(".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp", ".def"),
)
