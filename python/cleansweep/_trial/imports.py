"""Changes how a trial imports source files: it notes the local ones, and takes them from the snapshot.

Like notes.py, it imports little.
"""

import os
import sys

from . import files

# importlib.machinery has the same objects, but is not loaded yet.
_machinery = sys.modules["_frozen_importlib_external"]
_Loader = _machinery.SourceFileLoader

_injected: "set[str]" = set()  # the real paths of the files that may get parameters


def _is_injected(path: str) -> bool:
    return bool(_injected) and os.path.realpath(path) in _injected


def _path_stats(loader: object, path: str) -> object:
    """A loader calls this first. OSError makes it read the source, and neither use nor write cached bytecode."""
    files.note_if_local(path)
    if files.frozen(path) != path or _is_injected(path):
        raise OSError("the source is not the one that is cached")
    status = os.stat(path)
    return {"mtime": status.st_mtime, "size": status.st_size}


def _get_data(loader: object, path: str) -> object:
    return getattr(super(_Loader, loader), "get_data")(files.frozen(str(path)))


def _source_to_code(loader: object, data: bytes, path: str, *args: object, **kwargs: object) -> object:
    if _is_injected(path):
        from . import launch
        return launch.compile_injected(data, path)
    return getattr(super(_Loader, loader), "source_to_code")(data, path, *args, **kwargs)


class _RemovedModules:
    """Finds the modules of the snapshot whose originals have been removed or renamed since."""

    @staticmethod
    def find_spec(name: str, path: "list[str] | None" = None, target: object = None) -> object:
        for folder in sys.path if path is None else path:
            stem = os.path.join(os.path.abspath(str(folder)), name.rpartition(".")[2])
            for file, folders in ((os.path.join(stem, "__init__.py"), [stem]), (stem + ".py", None)):
                if files.frozen(file) != file:
                    return _machinery.spec_from_file_location(name, file, submodule_search_locations=folders)
        return None


def inject_into(paths: "list[str]") -> None:
    """Makes these files get the trial's values when they are imported, in this process and in its later children."""
    _injected.update(paths)
    os.environ["SWEEP_INJECTED_FILES"] = "\n".join(paths)
    _Loader.source_to_code = _source_to_code


def install() -> None:
    """Puts the hooks of this module and of files.py in place. A second call does nothing."""
    if _Loader.path_stats is _path_stats:
        return
    _Loader.path_stats = _path_stats
    files.install()
    if os.environ.get("SWEEP_INJECTED_FILES"):
        inject_into(os.environ["SWEEP_INJECTED_FILES"].split("\n"))
    if os.environ.get("SWEEP_SNAPSHOT"):
        _Loader.get_data = _get_data
        sys.meta_path.append(_RemovedModules)  # type: ignore[arg-type]


def start_through_launcher(launcher: str) -> None:
    """If Python is about to run a script that is frozen or injected into, restarts it with the launcher.

    That is so when a shell script starts it, or when a framework starts it again for another GPU.
    """
    script = sys.argv[0] if getattr(sys, "argv", None) else ""
    if not script or script.startswith("-"):
        return
    injected = os.environ.get("SWEEP_INJECTED_SCRIPT")
    if files.frozen(script) == script and not (injected and os.path.realpath(injected) == os.path.realpath(script)):
        return files.note_if_local(os.path.abspath(script))
    with open("/proc/self/cmdline", "rb") as file:
        words = file.read().split(b"\0")[:-1]
    words.insert(len(words) - len(sys.argv), os.fsencode(launcher))
    os.execv(sys.executable, [os.fsencode(sys.executable), *words[1:]])
