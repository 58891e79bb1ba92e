"""The fitted networks of the origin model. `benchmarks/fit_origin_weights.py` writes the file."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from curate.borrowing.origin.network import ScoringNetwork
from curate.errors import DataError

WEIGHTS_PATH = Path(__file__).with_name("weights.json")
# Names another weights file. Benchmarks use it to score a language that the fit excluded.
WEIGHTS_VARIABLE = "CURATE_ORIGIN_WEIGHTS"
_VERSION = 1


class OriginWeights(NamedTuple):
    """A network for each self-training round, and those that judge matches, etyma and routes."""

    rounds: list[ScoringNetwork]
    match: ScoringNetwork
    etymon: ScoringNetwork
    route: ScoringNetwork

    def save(self, path: Path) -> None:
        networks = {"match": self.match, "etymon": self.etymon, "route": self.route}
        networks |= {f"round_{index}": network for index, network in enumerate(self.rounds)}
        data = {name: _to_json(network) for name, network in networks.items()}
        path.write_text(json.dumps({"version": _VERSION, "networks": data}) + "\n", "utf-8")


def load_weights() -> OriginWeights:
    return _read_cached_weights(Path(os.environ.get(WEIGHTS_VARIABLE) or WEIGHTS_PATH))


def read_weights(path: Path) -> OriginWeights:
    data = json.loads(path.read_text("utf-8"))
    if data["version"] != _VERSION:
        raise DataError(f"{path}: expected weights of version {_VERSION}; got {data['version']}")
    networks = {
        name: ScoringNetwork(names, *(np.array(array, np.float32) for array in arrays))
        for name, (names, *arrays) in data["networks"].items()
    }
    match, etymon, route = map(networks.pop, ("match", "etymon", "route"))
    return OriginWeights(list(networks.values()), match, etymon, route)


_read_cached_weights = cache(read_weights)


def _to_json(network: ScoringNetwork) -> list[Any]:
    return [
        network.feature_names,
        *(np.round(array.astype(float), 4).tolist() for array in network[1:]),
    ]
