"""Puts tables and plots into the pages of docs/."""

import dataclasses
import pathlib
import re

import matplotlib

matplotlib.use("svg")
matplotlib.rcParams.update({"svg.hashsalt": "quell", "svg.fonttype": "none", "figure.constrained_layout.use": True})


def markdown(header, rows):
    def line(cells):
        return "| " + " | ".join(map(str, cells)) + " |\n"

    return line(header) + "|---|" + "--:|" * (len(header) - 1) + "\n" + "".join(map(line, rows))


def numbers(values, decimals=2):
    # Adding 0 turns -0.0 into 0.0.
    return [f"{round(float(value), decimals) + 0:.{decimals}f}" for value in values]


@dataclasses.dataclass(frozen=True)
class Pages:
    folder: pathlib.Path

    def table(self, name, header, rows):
        """Replaces what stands between `<!-- name -->` and `<!-- end -->`, and prints it."""
        text = markdown(header, rows)
        print(f"{name}\n{text}", flush=True)
        block = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
        [page] = [page for page in self.folder.glob("*.md") if block.search(page.read_text())]
        page.write_text(block.sub(lambda match: match[1] + text + match[2], page.read_text()))

    def plot(self, name, figure):
        figure.savefig(self.folder / "images" / f"{name}.svg", metadata={"Date": None, "Creator": None})
