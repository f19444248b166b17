"""Packs all that a node needs: `sweep` with its libraries, and the snapshot of the code."""

from __future__ import annotations

import importlib.util
import json
import os
import re
import subprocess
import tarfile
from typing import IO, Any

from .._trial.function import PICKLE_FILE

# These belong to the node's own loader, and must not be mixed with another version of it.
_GLIBC = re.compile(r"(lib(c|m|mvec|dl|rt|pthread|resolv|util)|ld-linux.*)\.so.*")


def _libraries_of(program: str) -> dict[str, str]:
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    return {name: path for name, path in re.findall(r"(\S+) => (/.*) \(0x", listing) if not _GLIBC.fullmatch(name)}


def _saved_function(script: str) -> list[str]:
    """The files that `cleansweep.run` has saved for this script, if it is one of its own."""
    pickle = os.path.join(os.path.dirname(script), PICKLE_FILE)
    if not os.path.isfile(pickle):
        return []
    with open(pickle, "rb") as file:
        arrays = os.path.join(os.path.dirname(os.path.dirname(pickle)), json.loads(file.readline())["arrays"])
    return [pickle, *filter(os.path.isfile, [arrays])]


def landmark_of(settings: dict[str, Any]) -> str:
    """A file whose presence shows that a node has the project itself: the script, or else any of the snapshot."""
    copies = (os.path.join(parent, name) for parent, _, names in os.walk(settings["snapshot"]) for name in names)
    originals = (os.path.join(settings["code_root"], os.path.relpath(copy, settings["snapshot"])) for copy in copies)
    return str(settings["script"] or next(originals, ""))


def pack_bundle(settings: dict[str, Any], file: IO[bytes]) -> None:
    with tarfile.open(fileobj=file, mode="w") as archive:
        libraries = {}
        for name, program in settings["programs"].items():
            with open(program, "rb") as opened:  # an upgrade may have removed its name
                archive.addfile(archive.gettarinfo(arcname=f"bin/{name}", fileobj=opened), opened)
            libraries.update(_libraries_of(program))
        for name, path in libraries.items():
            archive.add(os.path.realpath(path), f"lib/{name}")
        archive.add(settings["snapshot"], "code")
        function = _saved_function(settings["script"])
        for path in function:
            archive.add(path, os.path.join("code", os.path.relpath(path, settings["code_root"])))
        # A pickle needs the very version that wrote it.
        cloudpickle = importlib.util.find_spec("cloudpickle") if function else None
        if cloudpickle and cloudpickle.origin:
            archive.add(os.path.dirname(cloudpickle.origin), "site-packages/cloudpickle")
