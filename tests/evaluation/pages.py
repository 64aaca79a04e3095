"""Puts tables and plots into the pages of docs/, and reads tables back."""

import dataclasses
import pathlib
import re

import matplotlib
from systems import SYSTEMS, system_of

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
    systems: tuple = SYSTEMS  # those whose rows are to be renewed

    def _block(self, name):
        """The page that has `<!-- name -->`, and a match of what stands between that and `<!-- end -->`."""
        pattern = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        found = [(page, match) for page in self.folder.glob("*.md") if (match := pattern.search(page.read_text()))]
        if len(found) != 1:
            raise SystemExit(f"{len(found)} pages in {self.folder} have the table '{name}', and one must")
        return found[0]

    def read(self, name):
        """A table's header and its rows."""
        lines = [line for line in self._block(name)[1][0].splitlines() if line.startswith("|")]
        cells = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
        return cells[0] if cells else [], cells[2:]

    def table(self, name, header, rows):
        """Replaces a table, and prints it."""
        text = markdown(header, rows)
        print(f"{name}\n{text}", flush=True)
        page, match = self._block(name)
        page.write_text(match.string[: match.start()] + text + match.string[match.end() :])

    def renew(self, name, header, rows):
        """For a table of systems: replaces the rows of those that `rows` has, and keeps the others."""
        old_header, old_rows = self.read(name)
        renewed = {system_of(row[0]) for row in rows} | set(self.systems)
        kept = [row for row in old_rows if system_of(row[0]) not in renewed]
        if kept and old_header != header:
            raise SystemExit(f"the columns of the table '{name}' have changed, so run it without --systems")
        self.table(name, header, sorted(kept + rows, key=lambda row: SYSTEMS.index(system_of(row[0]))))

    def plot(self, name, figure):
        figure.savefig(self.folder / "images" / f"{name}.svg", metadata={"Date": None, "Creator": None})
