#!/usr/bin/env python3
"""Plays bot matches on the built-in server and prints how they went, as a Markdown table.

    benches/bots/matches.py qwprogs.dat arena maps/*.bsp

Each cell is the range over the seeds.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
VERDICT = re.compile(r"referee: (\d+) of (\d+) items, (\d+) of (\d+) seconds stuck")
SCORE = re.compile(r"^ +(-?\d+) +\d+  \S", re.MULTILINE)


class Result(NamedTuple):
    """One match. The last two are percentages."""

    frags: float
    items_reached: float
    time_stuck: float


def play(options: argparse.Namespace, referee: Path, level: str, seed: int) -> Result:
    """Plays one match, with the referee watching."""
    command = [options.multiprogs, "run", options.progs, "--map", level, "--bots", "4"]
    command += ["--seconds", str(options.seconds), "--seed", str(seed)]
    command += ["--addon", str(referee), "--set", f"referee_report={options.seconds}"]
    story = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    reached, items, stuck, alive = map(int, VERDICT.findall(story)[-1])
    frags = sum(map(int, SCORE.findall(story)))
    return Result(frags, 100 * reached / items, 100 * stuck / alive)


def main() -> None:
    """Prints a row for each map."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("progs", help="the mod")
    parser.add_argument("maps", nargs="+", help="names or .bsp files")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--multiprogs", default=str(HERE / "../../target/release/multiprogs"))
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        referee = Path(folder) / "referee.dat"
        build = [
            options.multiprogs,
            "build",
            str(HERE / "referee.qc"),
            "-o",
            str(referee),
        ]
        subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        print("| map | frags | items reached, % | time stuck, % |\n|---|---|---|---|")
        for level in options.maps:
            results = [play(options, referee, level, seed + 1) for seed in range(options.seeds)]
            cells = [
                f"{min(column):.{digits}f}-{max(column):.{digits}f}"
                for column, digits in zip(zip(*results, strict=True), (0, 0, 1), strict=True)
            ]
            print("|", " | ".join([Path(level).stem, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
