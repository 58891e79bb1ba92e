"""Background processes that only fill caches, so that they can be stopped at any time."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_TERMINATION_TIMEOUT_SECONDS = 0.5


@contextmanager
def run_in_background(module: str, argument: object, **variables: str) -> Iterator[None]:
    """Run `module` until the block ends, with `argument` as JSON and environment `variables`."""
    # -P keeps the working directory off the module path.
    command = [sys.executable, "-P", "-m", module, json.dumps(argument)]
    null, env = subprocess.DEVNULL, os.environ | variables
    process = subprocess.Popen(command, stdin=null, stdout=null, stderr=null, env=env)
    try:
        yield
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_TERMINATION_TIMEOUT_SECONDS)
        process.kill()
        process.wait()
