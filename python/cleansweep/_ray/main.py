"""The driver's process. It is the only part of cleansweep that needs Ray on this host."""

from __future__ import annotations

import importlib.util
import os
import sys
import threading

from .link import Link

_SLOW_SECONDS = 10
_CONNECT_SECONDS = 60


def _drive(link: Link) -> None:
    _, settings = link.command()
    spec = importlib.util.find_spec("ray")
    if spec is None or spec.origin is None:
        link.end(f"'executor: ray' needs Ray, which {sys.executable} does not have. Install ray[default] in the "
                 "cluster's version, and put its environment first on PATH; or add --set executor=local")
    from .cluster import connect
    from .driver import Driver
    advice = ("see whether `ray status` works. From a host that is no node of the cluster, 'ray.address' is "
              "ray://HOST:10001")
    timers = [threading.Timer(_SLOW_SECONDS, link.send, [["notice", f"Ray has not answered yet; {advice}"]]),
              threading.Timer(_CONNECT_SECONDS, link.end, [f"Ray has not answered in {_CONNECT_SECONDS}s; {advice}"])]
    for timer in timers:
        timer.start()
    connect(settings)
    for timer in timers:
        timer.cancel()
    driver = Driver(settings, link)
    driver.find_earlier_runs()
    link.send(["ready"])
    driver.serve()


def main() -> None:
    link = Link()
    link.run_or_end(_drive, link)
    os._exit(0)  # Ray's own shutdown would take a second, and does nothing that we need
