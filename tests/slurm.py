"""What the tests on a real one-node SLURM share."""

import os
import shutil

import pytest
import yaml
from support import ROOT

WITH_SLURM = ROOT / "tests/workflow/with-slurm"
WALL_TIME = 16

needs_slurm = pytest.mark.skipif(
    not os.environ.get("TALKPRINT_REQUIRE_SLURM")
    and (os.geteuid() != 0 or not shutil.which("sbatch")),
    reason="needs root and Debian's munge, slurmctld, slurmd, slurm-client and iproute2",
)


def site_profile(folder):
    """Edit the shipped profile as a site would, and make it poll quickly."""
    profile = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())
    profile["resources"]["runtime"] = WALL_TIME
    profile |= {"slurm-init-seconds-before-status-checks": 2, "seconds-between-status-checks": 1}
    folder.mkdir()
    (folder / "config.yaml").write_text(yaml.safe_dump(profile))
    return folder
