"""A small library whose files depend on each other in every way that the readers follow, and random edits to it.

Each file has a few versions, and None stands for its absence. Many versions have the same length as another, so that
neither a file's size nor its age gives the edit away.
"""

OPS = "import torch\nfrom pkg.library import lib\n"
WRAPPER = "from pkg.library import lib\ndef declare(name, rest):\n    lib.define(name + {})\n"
FAKE = 'import torch\nfrom pkg.kernels import fake\ntorch.library.register_fake("m::{}")(fake)\n'
BLOCK = '#include "schemas.h"\nTORCH_LIBRARY_FRAGMENT(NAMESPACE, m) {{\n{}\n}}\n'
HELPER = '#include "schemas.h"\nvoid more(torch::Library& m) {{\n  m.def("helped({}) -> ()");\n}}\n'
IMPL = '#include "kernels.h"\nTORCH_LIBRARY_IMPL(m, CPU, m) {{\n  m.impl("{}", &kernel);\n}}\n'
CONFIG = 'define = { NAMESPACE = "m" }\n'
CONFIGURED_WRAPPER = '[[wrappers]]\nfunction = "direct_register_custom_op"\nnamespace = "{}"\n'

VERSIONS = {
    "schemacheck.toml": [
        CONFIG,
        CONFIG.replace('"m"', '"n"'),
        CONFIG + 'exclude = ["tests/", "pkg/names.py"]\nused-by = ["tests"]\n',
        CONFIG + '[[paths]]\nglob = "csrc/ops.cpp"\ndefine = { NAMESPACE = "n" }\n',
        CONFIG + CONFIGURED_WRAPPER.format("m"),
        CONFIG + CONFIGURED_WRAPPER.format("n"),
    ],
    "kept.yaml": ["- func: m::kept(Tensor x) -> Tensor\n", "- func: m::kept(Tensor y) -> Tensor\n"],
    "pkg/__init__.py": ["", "from pkg.aliases import *\n", None],
    "pkg/library.py": [
        'import torch\nlib = torch.library.Library("m", "FRAGMENT")\n',
        'import torch\nlib = torch.library.Library("n", "FRAGMENT")\n',
        "from elsewhere import lib\n",
    ],
    "pkg/names.py": [
        'ARGUMENTS = "Tensor x, int k=1"\n',
        'ARGUMENTS = "Tensor x, int n=1"\n',
        "from pkg.deep import *\n",
    ],
    "pkg/names/__init__.py": [None, None, 'ARGUMENTS = "Tensor shadowed"\n'],
    "pkg/deep.py": ['ARGUMENTS = "Tensor a"\n', 'ARGUMENTS = "Tensor b"\n', None],
    "pkg/ops.py": [
        OPS + 'from pkg.names import ARGUMENTS\nlib.define(f"first({ARGUMENTS}) -> Tensor")\n',
        OPS + 'lib.define("first(Tensor x) -> Tensor")\n',
        OPS + 'if torch.cuda.is_available():\n    lib.define("first(Tensor x) -> Tensor")\n',
    ],
    "pkg/wrapper.py": [WRAPPER.format("rest"), WRAPPER.format("'.out' + rest"), "def declare(name, rest):\n    pass\n"],
    "pkg/wrapped.py": [
        'from pkg.wrapper import declare\ndeclare("second", "(Tensor x) -> Tensor")\n',
        'from pkg.wrapper import declare\ndeclare("second", "(Tensor y) -> Tensor")\n',
        'from pkg.wrapper import declare\nfrom elsewhere import rest\ndeclare("second", rest)\n',
        None,
    ],
    "pkg/configured.py": [
        "import torch\nfrom elsewhere import direct_register_custom_op\n"
        "def third(x: torch.Tensor) -> torch.Tensor: ...\n"
        'direct_register_custom_op(op_name="third", op_func=third, mutates_args=[])\n',
        None,
    ],
    "pkg/kernels.py": ["def fake(x, k=1): ...\n", "def fake(x): ...\n", "def fake(): ...\n", None],
    "pkg/fakes.py": [FAKE.format("first"), FAKE.format("second"), FAKE.format("absent"), None],
    "pkg/aliases.py": [
        "import torch\nop = torch.ops.m.first\n",
        "import torch\nop = torch.ops.m.second\n",
        "op = print\n",
    ],
    "tests/test_calls.py": [
        "from pkg.aliases import op\nop(x, k=2)\n",
        "from pkg.aliases import op\nop(x, n=2)\n",
        "from pkg.aliases import op\nop(x, n=2)  # schemacheck: ignore[call-mismatch]\n",
        "import pkg\npkg.op()\n",
        "import torch\ntorch.ops.m.inferred(x, 1, 2)\n",
    ],
    "include/schemas.h": [
        '#define SCHEMA "fourth(Tensor x, int k) -> Tensor"\nvoid more(torch::Library& m);\n',
        '#define SCHEMA "fourth(Tensor y, int k) -> Tensor"\nvoid more(torch::Library& m);\n',
        'constexpr const char* SCHEMA = "fourth(Tensor z) -> Tensor";\n',
        '#include "deep.h"\n',
    ],
    "include/deep.h": ['#define SCHEMA "fourth(int a) -> ()"\n', '#define SCHEMA "fourth(int b) -> ()"\n', None],
    "csrc/schemas.h": [None, None, '#define SCHEMA "fourth(Tensor shadowed) -> ()"\n'],
    "include/types.h": ["using Count = int64_t;\n", "using Count = double; \n", None],
    "include/kernels.h": [
        '#include "types.h"\nat::Tensor kernel(const at::Tensor& x, Count k);\n',
        '#include "types.h"\nat::Tensor kernel(Count k, const at::Tensor& x);\n',
        "at::Tensor kernel(const at::Tensor& x);\n",
    ],
    "csrc/ops.cpp": [
        BLOCK.format("  m.def(SCHEMA);\n  more(m);"),
        BLOCK.format("  m.def(SCHEMA);"),
        BLOCK.format("#ifdef USE_CUDA\n  m.def(SCHEMA);\n#endif\n  more(m);"),
        '#include "kernels.h"\n' + BLOCK.format('  m.def("inferred", &kernel);\n  more(m);'),
    ],
    "csrc/helper.cpp": [HELPER.format("int a"), HELPER.format("int b"), None],
    "csrc/moved/helper.cpp": [None, None, HELPER.format("int a")],
    "csrc/impl.cpp": [IMPL.format("fourth"), IMPL.format("first"), None],
}


def first_files():
    return {path: versions[0] for path, versions in VERSIONS.items() if versions[0] is not None}


def edit(project, random):
    """Give one or two files another of their versions."""
    for path in random.sample(sorted(VERSIONS), random.randint(1, 2)):
        file = project.folder / path
        current = file.read_text() if file.exists() else None
        project.write({path: random.choice([version for version in VERSIONS[path] if version != current])})
