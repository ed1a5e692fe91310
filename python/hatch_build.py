"""Puts the nearset binary in the wheel.

It is built here with Go, unless deploy/release.sh names a release's folder and target.
"""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

VERSION = os.environ.get("NEARSET_RELEASE_VERSION", "0.1.0.dev0")

PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        repository = Path(self.root).parent
        if release := os.environ.get("NEARSET_RELEASE_FOLDER"):
            folder = Path(release)
            platform = PLATFORMS[os.environ["NEARSET_RELEASE_TARGET"]]
            build_data["extra_metadata"][str(folder / "licenses")] = "licenses"
        else:
            self.scratch = tempfile.TemporaryDirectory()  # kept until the wheel is written
            folder = Path(self.scratch.name)
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_binary(repository, folder)
        (binary,) = folder.glob("nearset*")
        build_data["shared_scripts"][str(binary)] = binary.name
        build_data["extra_metadata"][str(repository / "LICENSE")] = "LICENSE"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform}"


def build_binary(repository: Path, folder: Path) -> None:
    go = shutil.which("go")
    if go is None:
        raise RuntimeError("installing nearset from source needs Go (https://go.dev/dl); a release's wheel does not")
    command = [go, "build", "-trimpath", "-o", str(folder), "./cmd/nearset"]
    subprocess.run(command, cwd=repository, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
