#!/usr/bin/env python3
"""Times a large generated program in mvdsv in real time, on its interpreter and on our module.

A server sleeps between frames, so each frame starts with cold caches and predictors, which
peers.py hides. All servers run at once, so that they share whatever else the machine is doing.
It needs what peers.py needs. docs/performance.md gives the method.
"""

import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import generate
import peers

# What each runner adds to the server's command line. The first is the one to compare with.
RUNNERS = {
    "interpreter": "",
    "module": "+sv_progtype 1",
    "module, fast": "+sv_progtype 1 +set multiprogs_engine fast",
}
# Forty seconds of them, which is within peers.TIMEOUT.
STEPS = 2000


def make_game(base: Path, size: str, seed: int, module: Path) -> None:
    kinds, each, _ = generate.SIZES[size]
    (base / "id1/maps").mkdir(parents=True)
    (base / "qw").mkdir()
    workload = base / "live.qc"
    workload.write_text(generate.source(seed, kinds, each, STEPS))
    generate.build(workload, "qw", base / "qw/qwprogs.dat", "live.qc")
    shutil.copy(module, base / "qw/qwprogs.so")
    for name in ("live", "rest"):
        (base / f"id1/maps/{name}.bsp").write_bytes(peers.tiny_map(["worldspawn", f"bench_{name}"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--size", choices=generate.SIZES, default="horde", help="(default: %(default)s)")
    add("--seed", type=int, default=1)
    add("--module", type=Path, default=peers.RELEASE / "libmultiprogs_module.so", metavar="PATH")
    args = parser.parse_args()
    mvdsv, prefix = peers.find("mvdsv"), peers.isolation()

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(2 * len(RUNNERS)) as pool:
        base = Path(scratch)
        make_game(base, args.size, args.seed, args.module)
        server = [*prefix, mvdsv, *peers.SERVER_ARGS["mvdsv"].format(base=base).split()]
        runs = {
            (name, kind): pool.submit(peers.run, [*server, *extra.split(), "+map", kind], base)
            for name, extra in RUNNERS.items()
            for kind in ("live", "rest")
        }
        results = {key: run.result() for key, run in runs.items()}

    checksums = {name: peers.checksums(results[name, "live"][1]) for name in RUNNERS}
    if not checksums["interpreter"] or len(set(map(tuple, checksums.values()))) != 1:
        sys.exit(f"the servers disagree: {checksums}")
    whole = {name: results[name, "live"][0] for name in RUNNERS}
    quakec = {name: whole[name] - results[name, "rest"][0] for name in RUNNERS}
    print("CPU microseconds a step (and the ratio to the interpreter's)\n")
    print(f"{'':14}{'QuakeC':>14}{'whole server':>16}")
    for name in RUNNERS:
        cells = [
            f"{it[name] * 1e6 / STEPS:.0f} ({it[name] / it['interpreter']:.2f})"
            for it in (quakec, whole)
        ]
        print(f"{name:14}{cells[0]:>14}{cells[1]:>16}")


if __name__ == "__main__":
    main()
