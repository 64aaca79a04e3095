"""Each header compiles alone, includes point one way, and the code in the manual compiles."""

import concurrent.futures
import os
import re

from commands import COMPILE, ROOT, STRICT, run

INCLUDE = ROOT / "include/quell"
HEADERS = sorted(INCLUDE.rglob("*.hpp"))
STAGE_FOLDERS = ["noise", "prior_snr", "gain", "blind_snr", "metrics"]
# A header may include those of its own folder and of earlier layers.
LAYERS = [
    ["options.hpp"],
    ["simd"],
    ["detail"],
    ["core"],
    ["stft", "statistics"],
    STAGE_FOLDERS,
    ["methods"],
    ["denoiser.hpp", "snr_meter.hpp"],
    ["recording.hpp"],
    ["quell.hpp"],
]
LAYER_OF = {name: layer for layer, names in enumerate(LAYERS) for name in names}


def check_syntax(sources, *flags):
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda text: run(*COMPILE, *STRICT, *flags, "-fsyntax-only", "-xc++", "-", input=text), sources))


def test_each_header_compiles_alone():
    check_syntax(f'#include "{header}"' for header in HEADERS)


def test_includes_point_one_way():
    for header in HEADERS:
        own = header.relative_to(INCLUDE).parts[0]
        for included in re.findall(r'#include ["<]quell/([\w.]+)', header.read_text()):
            assert included == own or LAYER_OF[included] < LAYER_OF[own], (header, included)


def test_all_but_the_plain_types_are_in_the_namespace_of_an_instruction_set():
    plain = {
        header for header in HEADERS if re.search(r"^namespace quell(?!::inline QUELL_ISA)", header.read_text(), re.M)
    }
    assert plain >= {INCLUDE / "options.hpp", INCLUDE / "blind_snr/estimate.hpp"}
    for header in plain:
        assert "Eigen" not in run(*COMPILE, "-M", "-xc++", header)


def test_a_chain_of_ones_own_pays_for_no_other_method():
    source = """#include <quell/quell.hpp>
        std::vector<float> clean(std::span<const float> samples, const quell::FrameLayout& layout) {
          auto chain = quell::MinimumStatistics<float>(layout) | quell::DecisionDirectedSnr<float>(layout);
          return quell::denoise(samples, quell::Stream(layout, chain | quell::WienerGain<float>(layout)));
        }"""
    assembly = run(*COMPILE, "-S", "-o-", "-xc++", "-", input=source)
    assert "DecisionDirectedSnr" in assembly
    assert not re.search("(?i)wmm|gmm|learned|cepstral|heldnoise", assembly)


def test_the_audio_path_keeps_to_its_stack(tmp_path):
    run(*COMPILE, "-O2", "-pthread", "-Wl,-z,now", ROOT / "tests/packaging/stack.cpp", "-o", tmp_path / "stack")
    assert 5000 < int(run(tmp_path / "stack")) <= 20000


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
