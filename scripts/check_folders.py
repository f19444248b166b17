#!/usr/bin/env python3
"""Checks that each folder includes only the folders that it is allowed to.

For orchestrator/, the USES lists in its CMakeLists.txt say which those are. Linux's own headers and the paths
/proc and /sys are allowed only in orchestrator/platform.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORKER_ORDER = ["base", "nn", "data", "train", "cli"]  # each may include those before it
LINUX_ONLY = re.compile(
    r'<(linux/\w+|sys/(epoll|eventfd|inotify|prctl|signalfd|statfs|syscall|vfs))\.h>|"/(proc|sys)\b')


def allowed_includes() -> dict[str, set[str]]:
    uses: dict[str, list[str]] = {"ports": []}
    cmake = (ROOT / "orchestrator/CMakeLists.txt").read_text()
    for folder, listed in re.findall(r"^cleansweep_folder\((\S+)(?: USES ([a-z/ ]+))?", cmake, re.MULTILINE):
        uses[folder] = listed.split()
    allowed = {}
    for folder, others in uses.items():
        common = ["base"] if folder == "base" else ["base", "model"]
        allowed[f"orchestrator/{folder}"] = {f"orchestrator/{each}" for each in [folder, *common, *others]}
    for index, folder in enumerate(WORKER_ORDER):
        allowed[f"worker/{folder}"] = {"orchestrator/base", *(f"worker/{each}" for each in WORKER_ORDER[:index + 1])}
    allowed["worker/main.cpp"] = allowed["worker/cli"]
    return allowed


def problems_in(file: Path, allowed: dict[str, set[str]]) -> list[str]:
    def folder_of(path: Path) -> str:
        return next((folder for folder in allowed if path.is_relative_to(folder)), "")

    folder = folder_of(file)
    if not folder:
        return [f"{file}: its folder is not listed in orchestrator/CMakeLists.txt"]
    problems = []
    for number, line in enumerate((ROOT / file).read_text().splitlines(), 1):
        included = re.match(r'#include "(.*\.h)"', line)
        if included and folder_of(Path(included[1])) not in allowed[folder]:
            problems.append(f"{file}:{number}: {folder} may not include {included[1]}")
        if LINUX_ONLY.search(line) and folder.startswith("orchestrator/") and folder != "orchestrator/platform":
            problems.append(f"{file}:{number}: only orchestrator/platform may use what only Linux has")
    return problems


def main() -> None:
    allowed = allowed_includes()
    files = sorted(file.relative_to(ROOT) for top in ["orchestrator", "worker"] for file in (ROOT / top).rglob("*")
                   if file.suffix in [".h", ".cpp"])
    problems = [problem for file in files for problem in problems_in(file, allowed)]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
