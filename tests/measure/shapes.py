#!/usr/bin/env python3
"""Times whole commands on shapes that nothing was tuned to, and names the stages that took longest.

Usage: shapes.py FOLDER cpu|cuda [CASE ...]. Inputs are made in FOLDER once, and each case leaves its analysis.json in
FOLDER/CASE, for boldscope-window-bench.
"""

import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from peers import CLI, timed

TYPICAL = "64x64x36x300"


def cases(folder: Path) -> dict[str, Callable[[], list[object]]]:
    def run(size: str, seed: int = 1) -> Path:
        made = folder / "inputs" / f"{size}-{seed}"
        if not made.exists():
            command = [CLI, "simulate", "--size", size, "--seed", str(seed), "--uncompressed", "--out", str(made)]
            subprocess.check_output(command)
        return next(made.glob("sub-*/func/*_bold.nii"))

    def events(conditions: int, seconds: int) -> Path:
        table = folder / "inputs" / f"{conditions}-{seconds}_events.tsv"
        draw = random.Random(conditions)
        rows = [f"{draw.uniform(0, seconds - 20):.1f}\t2\tc{i % conditions}\n" for i in range(4 * conditions)]
        table.write_text("onset\tduration\ttrial_type\n" + "".join(rows))
        return table

    def group(subjects: int, *options: object) -> list[object]:
        # A run's scans stand in for subjects' maps.
        return ["group", run(f"80x96x72x{subjects}"), "--split", subjects // 2, *options]

    noise = ["--fwhm", 0, "--threshold", "z:1.7", "--connectivity", 6]
    return {
        "typical": lambda: ["analyze", run(TYPICAL)],
        "primes": lambda: ["analyze", run("67x61x37x307")],
        "200-scans": lambda: ["analyze", run("64x64x36x200")],
        "2000-scans": lambda: ["analyze", run("64x64x36x2000")],
        "1.2mm": lambda: ["analyze", run("167x177x127x100")],
        "12-runs": lambda: ["analyze", *(run(TYPICAL, seed) for seed in range(1, 13))],
        "150-regressors": lambda: ["analyze", run("64x64x36x600"), "--events", events(125, 1200), "--contrast=c0-c1"],
        "40-contrasts": lambda: ["analyze", run(TYPICAL), "--events", events(40, 600), "--report"],
        "multiband": lambda: ["analyze", run("64x64x36x1200"), "--tr", 0.5, "--events", events(12, 600)],
        "censored": lambda: ["analyze", run(TYPICAL), "--censor-fd", 0.22],
        "10000-clusters": lambda: ["analyze", run("101x103x73x100"), *noise],
        "rft": lambda: ["analyze", run("67x61x37x307"), "--threshold", "rft"],
        "run-tfce": lambda: ["analyze", run("67x61x37x307"), "--threshold", "perm-tfce", "--permutations", 1000],
        "realign": lambda: ["realign", run("64x64x36x2000"), "--uncompressed"],
        "transients": lambda: ["transients", run("64x64x36x2000")],
        "30-subjects": lambda: group(30, "--threshold", "perm-voxel"),
        "300-subjects": lambda: group(300, "--threshold", "perm-voxel"),
        "300-subjects-mass": lambda: group(300, "--threshold", "perm-mass"),
    }


def main(folder: Path, backend: str, names: list[str]) -> None:
    for name, arguments in cases(folder).items():
        if names and name not in names:
            continue
        shutil.rmtree(folder / name, ignore_errors=True)
        seconds, megabytes = timed([CLI, *arguments(), "--backend", backend, "--out", folder / name], repeats=1)
        timings = json.loads((folder / name / "timings.json").read_text())
        stages: Counter[str] = Counter({"start and files": round(1e6 * seconds - timings["total_us"])})
        kernels: Counter[str] = Counter()
        for row in timings["rows"]:
            (stages if row["kind"] == "stage" else kernels)[row["name"]] += round(row["duration_us"])
        longest = [", ".join(f"{key} {us / 1e3:.0f}" for key, us in rows.most_common(4)) for rows in (stages, kernels)]
        print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB. Stages, ms: {longest[0]}. Work: {longest[1]}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
