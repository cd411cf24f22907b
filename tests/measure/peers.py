#!/usr/bin/env python3
"""Times Boldscope's CPU back end beside nilearn and AFNI's 3dvolreg, on simulated data.

Usage: peers.py [glm|realign|flips ...]. Needs nilearn, and 3dvolreg on the PATH; conda-forge has both.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLI = os.environ.get("BOLDSCOPE_CLI", str(Path(__file__).resolve().parents[2] / "build/bin/boldscope-cli"))
SCANS = 300


def timed(command: list[object], repeats: int = 3) -> tuple[float, float]:
    """Median seconds of a whole process, and its peak megabytes."""
    seconds, megabytes = [], 0.0
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"{command[0]} failed")
        seconds.append(time.perf_counter() - start)
        megabytes = usage.ru_maxrss / 1000
    return statistics.median(seconds), megabytes


def compare(job: str, ours: tuple[float, float], peer: str, theirs: tuple[float, float]) -> None:
    print(
        f"{job}: {ours[0]:.3f} s, {ours[1]:.0f} MB; {peer} {theirs[0]:.2f} s, {theirs[1]:.0f} MB; {theirs[0] / ours[0]:.1f}x"
    )


def simulated(folder: Path, *options: str) -> str:
    command = [CLI, "simulate", "--size", f"64x64x36x{SCANS}", "--out", str(folder), *options]
    return subprocess.check_output(command, text=True).strip()


def nilearn_glm(bold: str, design: str, out: str) -> None:
    import pandas
    from nilearn.glm.first_level import FirstLevelModel

    model = FirstLevelModel(smoothing_fwhm=6, noise_model="ar1", n_jobs=1)
    model.fit(bold, design_matrices=pandas.read_csv(design, sep="\t")).compute_contrast("visual").to_filename(out)


def glm(folder: Path) -> None:
    bold = simulated(folder / "packed")
    subprocess.check_output([CLI, "analyze", bold, "--high-pass", "105", "--drop", "0", "--out", str(folder / "first")])
    design = next((folder / "first").glob("*_design.tsv"))  # 20 columns
    options = ["--realign", "off", "--noise", "ar1", "--drop", "0", "--contrast", "c=visual", "--backend", "cpu"]
    ours = timed([CLI, "analyze", bold, "--design", design, *options, "--out", folder / "glm"], 5)
    theirs = timed([sys.executable, __file__, "nilearn-glm", bold, design, folder / "z.nii.gz"])
    compare(".nii.gz to z map", ours, "nilearn", theirs)
    print("every default: {:.3f} s, {:.0f} MB".format(*timed([CLI, "analyze", bold, "--out", folder / "all"])))


def realign(folder: Path) -> None:
    bold = simulated(folder / "plain", "--uncompressed")
    ours = timed([CLI, "realign", bold, "--backend", "cpu", "--uncompressed", "--out", folder / "realigned"])
    theirs = timed(["3dvolreg", "-overwrite", "-base", 150, "-prefix", folder / "afni.nii", bold], 1)
    compare("realign and reslice", ours, "3dvolreg", theirs)


def flips(_: Path) -> None:
    import nibabel
    import numpy
    from nilearn.maskers import NiftiMasker
    from nilearn.mass_univariate import permuted_ols
    from scipy import ndimage

    x, y, z = numpy.ogrid[-90:91:2, -108:109:2, -90:91:2]
    inside = (x / 70) ** 2 + (y / 90) ** 2 + (z / 69.8) ** 2 < 1
    random = numpy.random.default_rng(1)
    maps = numpy.stack([ndimage.gaussian_filter(random.standard_normal(inside.shape), 1.7)[inside] for _ in range(20)])
    masker = NiftiMasker(nibabel.Nifti1Image(inside.astype("u1"), numpy.diag([2, 2, 2, 1]))).fit()

    def seconds(count: int, threshold: float | None) -> float:
        start = time.perf_counter()
        permuted_ols(numpy.ones((20, 1)), maps, model_intercept=False, n_perm=count, masker=masker, threshold=threshold)
        return time.perf_counter() - start

    for case, ours_count, count, threshold in (("perm-voxel", 10000, 300, None), ("perm-mass", 1000, 50, 0.001)):
        theirs = (seconds(count + 1, threshold) - seconds(1, threshold)) / count
        row = json.loads(subprocess.check_output([CLI, "bench", case, "--backend", "cpu", "--json"]))[0]
        ours = row["median_us"] / 1e6 / ours_count
        print(f"{case}: {ours * 1e3:.3f} ms a flip; nilearn {theirs * 1e3:.1f} ms; {theirs / ours:.0f}x")


if __name__ == "__main__":
    if sys.argv[1:2] == ["nilearn-glm"]:
        nilearn_glm(*sys.argv[2:])
    else:
        jobs = {"glm": glm, "realign": realign, "flips": flips}
        with tempfile.TemporaryDirectory() as scratch:
            for name in sys.argv[1:] or jobs:
                jobs[name](Path(scratch))
