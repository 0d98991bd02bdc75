#!/usr/bin/env python3
"""Makes a folder of workloads for peers.py in the image of real mods: large and full of calls.

Each kind of creature gets its own animation states, attack, pain and death functions, and
helpers that other kinds call too. Their bodies are random, with about the mix of tests, field
accesses and calls that mods execute. All values stay whole numbers, so every VM agrees.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
MULTIPROGS = HERE.parent / "target/release/multiprogs"
BUDGET = "--budget=4000000000"

# Kinds of creature (21 functions each), creatures of each kind, and frames.
SIZES = {"skirmish": (12, 8, 8000), "battle": (40, 6, 6000), "horde": (150, 2, 6000)}

COMMON = """
.entity next_mob;
.float rage, vigour, wounds, pace, ready_at, mood;
.void() on_attack, on_death;
.void(entity attacker, float amount) on_pain;
entity mobs;
float tally, clock, alarm;
float FL_FLY = 1, FL_SWIM = 2, FL_ANGRY = 4, FL_HURT = 8, FL_CALM = 16;

float(entity e) range =
{
	local float r;
	r = vlen(e.origin - self.origin);
	if (r < 120) return 0;
	if (r < 300) return 1;
	return 2;
};

float(float v, float top) wrap = { if (v > top) return v - top; if (v < 0) return 0; return v; };

void(float dist) advance =
{
	if (self.flags & FL_CALM) return;
	if (self.enemy.origin_x > self.origin_x) self.origin_x = self.origin_x + dist;
	else self.origin_x = self.origin_x - dist;
	self.origin_y = (self.origin_y + dist) & 255;
};

void(entity victim, entity attacker, float amount) damage =
{
	local entity saved;
	if (!victim.takedamage) return;
	victim.health = victim.health - amount;
	tally = tally + amount;
	saved = self;
	self = victim;
	self.takedamage = 0;
	if (self.health <= 0) self.on_death();
	else if (self.on_pain) self.on_pain(attacker, amount);
	self.takedamage = 1;
	self = saved;
};
"""

STEP = """
float(float tick) bench_step =
{
	local entity e;
	tally = 0;
	clock = tick & 1023;
	for (e = mobs; e; e = e.next_mob)
	{
		self = e;
		e.think();
		// A state schedules its successor; cancel that so that no engine runs it too.
		e.nextthink = 0;
		e.enemy.nextthink = 0;
		tally = (tally + e.frame + e.rage) & 65535;
	}
	return tally;
};
"""

FIELDS = ["rage", "vigour", "wounds", "pace", "ready_at", "mood"]
FLAGS = ["FL_FLY", "FL_SWIM", "FL_ANGRY", "FL_HURT"]
CYCLES = {"stand": 4, "run": 6, "attack": 4, "pain": 2}


class Writer:
    """Writes the functions of one kind after another."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.checks: list[str] = []
        self.actions: list[str] = []

    def number(self, top: int = 40) -> int:
        return self.random.randint(1, top)

    def field(self) -> str:
        owner = self.random.choices(["self", "self.enemy"], [4, 1])[0]
        return f"{owner}.{self.random.choice(FIELDS)}"

    def test(self, depth: int = 1) -> str:
        pick = self.random.choice
        options = [
            f"{self.field()} {pick(['<', '>', '==', '<='])} {self.number(60)}",
            f"{self.field()} {pick(['<', '>', '!='])} {self.field()}",
            f"self.flags & {pick(FLAGS)}",
            f"!(self.flags & {pick(FLAGS)})",
            f"self.ready_at < clock - {self.number()}",
            f'self.enemy.classname == "kind{self.number(9)}"',
            f"range(self.enemy) == {self.number(2)}",
            f"!self.{pick(FIELDS)}",
        ]
        if self.checks:
            options.append(f"{pick(self.checks[-40:])}(self.enemy)")
        if depth:
            options += [f"({self.test(0)}) {op} ({self.test(0)})" for op in ("&&", "||")]
        return pick(options)

    def simple(self) -> str:
        pick, field, flag = self.random.choice, self.field(), self.random.choice(FLAGS)
        return pick(
            [
                f"{field} = {self.number(60)};",
                f"{field} = ({field} + {self.number(9)}) & 63;",
                f"{field} = wrap({self.field()} + {self.number(9)}, 63);",
                f"{field} = floor(({self.field()} + {self.field()}) * 0.5);",
                f"self.flags = self.flags | {flag};",
                f"self.flags = self.flags - (self.flags & {flag});",
                f"self.velocity = self.enemy.origin - self.origin + '0 0 {self.number()}';",
                f"self.mood = fabs(self.velocity_x) & {pick([15, 31, 63])};",
                f"alarm = (alarm + {field}) & 255;",
                f"advance({self.number(12)});",
            ]
        )

    def statement(self, calls: bool) -> str:
        kind = self.random.random()
        if kind < 0.35:
            return f"if ({self.test()}) {{ {self.simple()} {self.simple()} }}"
        if kind < 0.5:
            return f"if ({self.test()}) {self.simple()} else {self.simple()}"
        if kind < 0.7 and calls and self.actions:
            return f"{self.random.choice(self.actions[-40:])}({self.number(9)});"
        return self.simple()

    def body(self, most: int, calls: bool = True) -> str:
        return " ".join(self.statement(calls) for _ in range(self.random.randint(1, most)))

    def helpers(self, name: str) -> list[str]:
        check = f"if ({self.test(0)}) return 0; return e.{self.random.choice(FIELDS)} > 20;"
        action = (
            f"local float before; before = self.pace; if ({self.test()}) return; "
            f"{self.body(4, calls=False)} self.pace = (before + n) & 63;"
        )
        self.checks.append(f"{name}_check")
        self.actions.append(f"{name}_act")
        return [
            f"float(entity e) {name}_check = {{ {check} }};",
            f"void(float n) {name}_act = {{ {action} }};",
        ]

    def states(self, name: str) -> list[str]:
        turns = {
            "stand": f"if ({self.test()}) self.think = {name}_run0;",
            "run": f"advance({self.number(12)}); if (rnd(6) == 0) self.on_attack();",
            "attack": f"if (rnd(3) == 0) damage(self.enemy, self, {self.number(20)});",
            "pain": "",
        }
        after = {"stand": "run", "run": "stand", "attack": "run", "pain": "run"}
        lines: list[str] = []
        for cycle, length in CYCLES.items():
            for step in range(length):
                following = f"{cycle}{step + 1}" if step + 1 < length else f"{after[cycle]}0"
                head = f"void() {name}_{cycle}{step} = [{len(lines)}, {name}_{following}]"
                lines.append(f"{head} {{ {self.body(2)} {turns[cycle]} }};")
        return lines

    def kind(self, index: int) -> list[str]:
        name = f"kind{index}"
        return [
            *(f"void() {name}_{cycle}0;" for cycle in CYCLES),
            *self.helpers(name),
            *self.states(name),
            (
                f"void(entity attacker, float amount) {name}_pain = {{ {self.body(2)} "
                f"if (amount > {self.number(20)}) self.think = {name}_pain0; }};"
            ),
            f"void() {name}_die = {{ {self.body(2)} self.health = {40 + self.number()}; }};",
            (
                f'void() {name} = {{ self.classname = "{name}"; self.think = {name}_stand0; '
                f"self.on_attack = {name}_attack0; self.on_pain = {name}_pain; "
                f"self.on_death = {name}_die; }};"
            ),
        ]


def setup(kinds: int, each: int) -> str:
    spawns = "\n".join(f"\t\tborn(); kind{index}();" for index in range(kinds))
    return f"""
void() born =
{{
	self = spawn();
	self.health = 60;
	self.takedamage = 1;
	self.origin_x = rnd(256) * 2;
	self.next_mob = self.enemy = mobs;
	mobs = self;
}};

void() bench_setup =
{{
	local float i;
	local entity saved, e;
	saved = self;
	for (i = 0; i < {each}; i++)
	{{
{spawns}
	}}
	for (e = mobs; e.next_mob; e = e.next_mob) {{}}
	e.enemy = mobs;
	self = saved;
}};"""


def source(seed: int, kinds: int, each: int, frames: int) -> str:
    writer = Writer(seed)
    functions = [line for index in range(kinds) for line in writer.kind(index)]
    return "\n".join(
        [f"float BENCH_FRAMES = {frames};", COMMON, *functions, setup(kinds, each), STEP]
    )


def multiprogs(*arguments: str | Path) -> str:
    return subprocess.check_output([MULTIPROGS, *arguments], text=True)


def build(workload: Path, system: str, output: Path, *extras: str) -> None:
    common = HERE / "workloads/common"
    before = [common / name for name in (f"system-{system}.qc", "prelude.qc", "server.qc")]
    project = workload.with_suffix(f".{system}.src")
    after = [common / name for name in ("driver.qc", *extras)]
    project.write_text("".join(f'#include "{path}"\n' for path in [*before, workload, *after]))
    multiprogs("build", project, "-O2", "-o", output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    folder = args.folder.resolve()
    (folder / "dat").mkdir(parents=True, exist_ok=True)
    expected = {}
    for name, size in SIZES.items():
        workload, progs = folder / f"{name}.qc", folder / f"dat/{name}.dat"
        workload.write_text(source(args.seed, *size))
        build(workload, "nq", progs)
        build(workload, "qw", progs.with_suffix(".qw.dat"))
        printed = multiprogs("call", progs, BUDGET, "--engine=reference")
        profile = json.loads(multiprogs("profile", "--json", "call", progs, BUDGET))
        expected[name] = {"checksum": int(printed.split()[1]), "statements": profile["statements"]}
    (folder / "expected.json").write_text(json.dumps(expected, indent=2))


if __name__ == "__main__":
    main()
