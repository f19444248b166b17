"""Connects to a Ray cluster, and says what stands in the way of a sweep there."""

from __future__ import annotations

import logging
import os
import socket
from typing import Any

import ray

_OLDEST_RAY = (2, 37)
_KEYS = {"CPU": "'threads'", "GPU": "'gpus'", "memory": "'memory'"}
_FIX_ADDRESS = "Check 'ray.address' and RAY_ADDRESS; `ray start --head` starts a cluster on this host"


class ClusterError(Exception):
    """Its message is for the user."""


def _check_reachable(address: str) -> None:
    """Ray would keep trying for minutes."""
    scheme, _, place = address.rpartition("://")
    if scheme.startswith("http"):
        raise ClusterError(f"{address} is Ray's dashboard. Set 'ray.address' to ray://HOST:10001 or, on one of the "
                           "cluster's own nodes, to auto")
    host, _, port = place.rpartition(":")
    if not port.isdigit():
        return
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, OverflowError) as error:
        raise ClusterError(f"cannot reach Ray at {address}: {error}. {_FIX_ADDRESS}") from None


def _address_of(settings: dict[str, Any]) -> str:
    return str(settings["address"] if "://" in settings["address"] else ray.get_runtime_context().gcs_address)


def note_address(settings: dict[str, Any]) -> None:
    with open(os.path.join(settings["scratch"], "address"), "w", encoding="utf-8") as file:
        file.write(_address_of(settings))


def refuse_other_cluster(settings: dict[str, Any]) -> None:
    """Going on would give up the trials that the last run left on another cluster, if that is still there."""
    try:
        with open(os.path.join(settings["scratch"], "address"), encoding="utf-8") as file:
            earlier = file.read()
        _check_reachable(earlier)
    except (OSError, ClusterError):
        return
    if earlier != _address_of(settings):
        raise ClusterError(f"this is the Ray cluster at {_address_of(settings)}, and the last run used the one at "
                           f"{earlier}; add --set ray.address={earlier}")


def connect(settings: dict[str, Any]) -> None:
    if tuple(map(int, ray.__version__.split(".")[:2])) < _OLDEST_RAY:
        raise ClusterError(f"this is Ray {ray.__version__}, and {'.'.join(map(str, _OLDEST_RAY))} or later is needed")
    address = settings["address"] = settings["address"] or os.environ.get("RAY_ADDRESS") or "auto"
    if address == "local":
        raise ClusterError("the address 'local' would start a cluster that ends with sweep; use `ray start --head`")
    _check_reachable(address)
    os.environ.pop("RAY_ADDRESS", None)  # it would override "auto"
    try:
        ray.init(address, namespace="cleansweep", runtime_env=settings["runtime_env"] or None, log_to_driver=False,
                 logging_level=logging.WARNING)
    except Exception as error:
        text = " ".join(str(error).split())
        if "ismatch" in text or "differs" in text:
            raise ClusterError(f"{text} Put the same Ray and Python first on PATH here") from None
        if isinstance(error, (ValueError, TypeError)) and settings["runtime_env"]:
            raise ClusterError(f"Ray refuses 'ray.runtime_env': {text}") from None
        raise ClusterError(f"cannot connect to Ray at {address}: {text.rstrip('.')}. {_FIX_ADDRESS}") from None


def _amount(name: str, amount: float) -> str:
    return f"{amount / 2**30:.3g} GiB of memory" if name == "memory" else f"{amount:g} {name}"


def explain_request(settings: dict[str, Any]) -> str:
    """Says if no node could hold a trial, or if trials would leave the GPUs unused. Otherwise it is empty."""
    request = settings["request"]
    needs = {"CPU": request["num_cpus"], "GPU": request.get("num_gpus", 0), "memory": request.get("memory", 0),
             **request["resources"]}
    needs = {name: amount for name, amount in needs.items() if amount > 0}
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if any(all(node.get(name, 0) >= amount for name, amount in needs.items()) for node in nodes):
        is_wasted = "num_gpus" not in request and any(node.get("GPU") for node in nodes)
        return "This cluster has GPUs, but trials get none unless 'gpus' asks for them." if is_wasted else ""
    most = {name: max((node.get(name, 0) for node in nodes), default=0) for name in needs}
    lacking = [name for name in needs if most[name] < needs[name]]
    asked = " and ".join(_amount(name, needs[name]) for name in lacking or needs)
    if unknown := [name for name in lacking if name not in _KEYS and not most[name]]:
        asked, lacking = f"the resource '{unknown[0]}'", unknown[:1]
    has = "" if unknown else "; the most that one has is " + " and ".join(
        _amount(name, most[name]) for name in lacking)
    keys = " or ".join(dict.fromkeys(_KEYS.get(name, "'ray.resources'") for name in lacking or needs))
    return (f"No node of this Ray cluster has {asked}{has if lacking else ' together'}. Trials wait until one joins. "
            f"If no autoscaler will add it, stop the sweep and change {keys}.")
