#!/usr/bin/env python3
"""Measures false positives and power on real runs, beside nilearn.

Usage: real_noise.py DESIGNS BOLD... Each run needs its BIDS events beside it. A made-up condition, in blocks or as
events by turns, is added to the real ones. Both programs get the same realigned scans, mask and design.
"""

import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import nibabel
import numpy
import pandas
from nilearn.glm import compute_contrast
from nilearn.glm.first_level import run_glm
from nilearn.image import smooth_img
from numpy.typing import NDArray
from peers import CLI
from scipy import stats

Values = NDArray[numpy.float64]
T_TEST = ["--contrast", "c=probe"]
BASIS_F = ["--hrf", "spm+derivative+dispersion", "--f-contrast", "c=probe;probe_derivative;probe_dispersion"]
FIR_F = ["--hrf", "fir", "--fir-bins", "5", "--f-contrast", "c=" + ";".join(f"probe_delay_{k}" for k in range(5))]
PLANTED_SHARE = 0.002  # This is the planted response's standard deviation, as a share of each voxel's mean.
PLANTED_EVERY = 5  # An odd step plants blocks and events by turns.


def made_up_events(in_blocks: bool, seconds: float, random: numpy.random.Generator) -> pandas.DataFrame:
    duration = random.uniform(10, 30) if in_blocks else 0
    gaps = numpy.full(999, 2 * duration) if in_blocks else random.uniform(3, 12, 999)
    onsets = numpy.cumsum(gaps) - gaps[0] * random.uniform()
    return pandas.DataFrame({"onset": onsets[onsets < seconds], "duration": duration, "trial_type": "probe"})


def has_survivor(z: Values, tails: int) -> bool:
    return bool(stats.false_discovery_control(tails * stats.norm.sf(abs(z) if tails == 2 else z)).min() <= 0.05)


class Run:
    """One real run, realigned once, with its mask and motion."""

    def __init__(self, bold: Path, folder: Path) -> None:
        self.folder = folder
        self.events = pandas.read_csv(bold.with_name(bold.name.split("_bold")[0] + "_events.tsv"), sep="\t")
        subprocess.check_output([CLI, "realign", bold, "--uncompressed", "--out", folder / "realigned"])
        self.file = next(folder.glob("realigned/*_bold.nii"))
        self.confounds = next(folder.glob("realigned/*_timeseries.tsv"))
        self.image = nibabel.Nifti1Image.from_filename(self.file)
        self.scans = self.image.get_fdata(dtype=numpy.float32)
        self.smoothed = smooth_img(self.image, 6).get_fdata()
        self.seconds = float(self.scans.shape[3] * self.image.header["pixdim"][4])

    def result(self, ending: str) -> Path:
        return next(self.folder.glob(f"out/*{ending}"))

    def volume(self, ending: str) -> Values:
        return numpy.asarray(nibabel.Nifti1Image.from_filename(self.result(ending)).dataobj, dtype=float)

    def ours(self, file: Path, options: list[str]) -> Values:
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        given: list[str | Path] = ["--events", self.folder / "probe_events.tsv", "--confounds", self.confounds]
        fixed = ["--realign", "off", "--drop", "0", "--slice-timing", "off", "--uncompressed"]
        command = [CLI, "analyze", file, *given, *fixed, *options, "--out", self.folder / "out"]
        subprocess.run([str(word) for word in command], check=True, capture_output=True)
        self.mask = self.volume("_mask.nii") > 0
        self.design = pandas.read_csv(self.result("_design.tsv"), sep="\t")
        return self.volume("-c_stat-z_statmap.nii")[self.mask]

    def nilearns(self, response: Values) -> Values:
        """Fits the last design with nilearn's default, AR(1), after adding a response to every voxel."""
        series = self.smoothed[self.mask].T
        fit = run_glm(series + numpy.outer(response, series.mean(0)), self.design.to_numpy())
        return numpy.asarray(compute_contrast(*fit, (self.design.columns == "probe").astype(float)).z_score())

    def with_response(self, response: Values) -> Path:
        scans = self.scans + self.scans.mean(3, keepdims=True) * response.astype(numpy.float32)
        nibabel.Nifti1Image(scans, self.image.affine, self.image.header).to_filename(self.folder / "planted_bold.nii")
        return self.folder / "planted_bold.nii"


def measure(run: Run, designs: int) -> dict[str, str]:
    random = numpy.random.default_rng(1)
    null: dict[str, list[Values]] = defaultdict(list)
    planted: dict[str, list[Values]] = defaultdict(list)
    for design in range(designs):
        events = pandas.concat([run.events, made_up_events(design % 2 == 0, run.seconds, random)])
        events[["onset", "duration", "trial_type"]].to_csv(run.folder / "probe_events.tsv", sep="\t", index=False)
        null["F of three basis functions"].append(run.ours(run.file, BASIS_F))
        null["F of five FIR bins"].append(run.ours(run.file, FIR_F))
        null["Boldscope"].append(run.ours(run.file, T_TEST))
        null["nilearn"].append(run.nilearns(numpy.zeros(len(run.design))))
        if design % PLANTED_EVERY == 0:
            response = stats.zscore(run.design["probe"].to_numpy()) * PLANTED_SHARE
            planted["nilearn"].append(run.nilearns(response))
            planted["Boldscope"].append(run.ours(run.with_response(response), T_TEST))
    rows = {}
    for name, maps in null.items():
        rows[name] = f"a survivor of FDR in {sum(has_survivor(z, 2 if name in planted else 1) for z in maps)}"
        if name in planted:
            critical = numpy.quantile(abs(numpy.concatenate(maps)), 0.999)
            power = (numpy.concatenate(planted[name]) > critical).mean()
            rows[name] += f"; true p < 0.001 at z {critical:.2f}, where power is {power:.0%}"
    return rows


if __name__ == "__main__":
    for bold in sys.argv[2:]:
        with tempfile.TemporaryDirectory() as scratch:
            for name, row in measure(Run(Path(bold), Path(scratch)), int(sys.argv[1])).items():
                print(f"{bold}, {sys.argv[1]} designs, {name}: {row}", flush=True)
