"""Tables, for a terminal and for the manual."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
        return "\n".join([self.title, *padded])

    def rst(self) -> str:
        def joined(cells: Sequence[str]) -> str:
            # A word that ends in an underscore would be a link.
            escaped = (
                f"{cell} ".replace("_ ", "\\_ ").replace("_,", "\\_,")[:-1] for cell in cells
            )
            return ", ".join(f'"{cell}"' if "," in cell else cell for cell in escaped)

        head = [f".. csv-table:: {self.title}", f"   :header: {joined(self.header)}", ""]
        return "\n".join([*head, *(f"   {joined(row)}" for row in self.rows)])


@dataclass(frozen=True)
class Goal:
    figure: str
    measured: str
    wanted: str
    met: bool

    def __str__(self) -> str:
        return (
            f"{self.figure}: {self.measured} (goal {self.wanted}: {'' if self.met else 'not '}met)"
        )


def goal_table(title: str, goals: Iterable[Goal]) -> Table:
    rows = [
        [each.figure, each.measured, each.wanted, "yes" if each.met else "no"] for each in goals
    ]
    return Table(title, ("Figure", "Measured", "Goal", "Met"), rows)


def times(ratio: float) -> str:
    return f"{ratio:,.2f}x"


def print_tables(*tables: Table) -> None:
    for table in tables:
        if table.rows:
            print(f"\n{table.text()}")
