"""Installs the package as users do, and runs the guide's example. It needs Go, git and a package index."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import duckdb
import pytest

REPOSITORY = Path(__file__).parents[2]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_guide_runs_in_a_new_environment(way, home, tmp_path):
    if way == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, REPOSITORY / "python")
        (package,) = tmp_path.glob("*.whl")
    else:
        package = f"git+{REPOSITORY.as_uri()}#subdirectory=python"
    venv.create(tmp_path / "venv")
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip("--python", tmp_path / "venv", "install", "--no-compile", package)

    guide = (REPOSITORY / "docs/cleaning.md").read_text(encoding="utf-8")
    example, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", guide, re.DOTALL).groups()
    environment = {"HOME": str(home), "NEARSET_STORE": str(tmp_path / "store"), "PATH": str(programs)}

    def run(*command):
        return subprocess.run(command, cwd=home, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    assert run(programs / "python", "-c", example) == printed
    assert duckdb.sql(f"select count(*) from '{home / 'train.parquet'}'").fetchall() == [(52,)]
    assert "train" in run("nearset", "collections")
