"""Each header compiles alone, includes point one way, and the code in the manual compiles."""

import concurrent.futures
import os
import re

from commands import COMPILE, ROOT, STRICT, run

HEADERS = sorted((ROOT / "include/quell").rglob("*.hpp"))
# A header may include those of its own folder and of lower layers.
LAYERS = {"simd": 0, "detail": 1, "core": 2, "stft": 3, "statistics": 3, "methods": 5, "quell": 6}
STAGE_LAYER = 4


def check_syntax(sources, *flags):
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda text: run(*COMPILE, *STRICT, *flags, "-fsyntax-only", "-xc++", "-", input=text), sources))


def test_each_header_compiles_alone():
    check_syntax(f'#include "{header}"' for header in HEADERS)


def test_includes_point_one_way():
    for header in HEADERS:
        own = header.parent.name
        for folder in re.findall(r'#include "quell/(\w+)/', header.read_text()):
            assert folder == own or LAYERS.get(folder, STAGE_LAYER) < LAYERS.get(own, STAGE_LAYER), header


def test_the_code_in_the_manual_compiles():
    """A block that starts with a type stands at file scope; any other is a function's body."""
    given = "const std::vector<float>& samples, std::span<const float> input, std::span<float> output"
    sources = []
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        parts = []
        for i, block in enumerate(re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL)):
            block = re.sub(r"#include <quell/quell.hpp>", "", block)
            at_file_scope = re.match(r"\s*(struct|class|template)", block)
            parts.append(block if at_file_scope else f"void example_{i}({given}) {{\n{block}}}")
        if parts:
            sources.append("#include <iostream>\n#include <quell/quell.hpp>\n" + "\n".join(parts))
    assert len(sources) >= 3
    check_syntax(sources, "-Wno-unused")
