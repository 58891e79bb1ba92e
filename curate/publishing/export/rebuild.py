"""Shell commands that rebuild a data set, derived from the steps in its manifest."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from curate.datasets.provenance.redaction import make_unique_name
from curate.formats.tables.manifest import ManifestStep


class RebuildRecipe(NamedTuple):
    """`commands` run in a directory that contains `inputs`, a map of file name to SHA-256."""

    commands: list[str]
    inputs: dict[str, str]


class BundledFile(NamedTuple):
    """A file in the exported directory that replaces one of the inputs."""

    name: str
    digest: str


class _StepOutput(NamedTuple):
    """An output of a previous step: the step's index, and the file name that it recorded."""

    step_index: int
    name: str


def build_rebuild_recipe(
    steps: Sequence[ManifestStep], bundled_files: Mapping[str, BundledFile]
) -> RebuildRecipe:
    """Return the commands and inputs of the last of `steps` and of the steps it depends on.

    A file that was edited manually or written from Python is treated as an input.
    `bundled_files` is keyed by the SHA-256 of the input that each file replaces.
    """
    producers = [
        {
            name: _find_producer(name, digest, steps[:step_index])
            for name, digest in step.inputs.items()
        }
        for step_index, step in enumerate(steps)
    ]
    required_steps = {len(steps) - 1}
    for step_index in reversed(range(len(steps))):
        if step_index in required_steps:
            required_steps |= {
                producer.step_index for producer in producers[step_index].values() if producer
            }

    inputs = {file.name: file.digest for file in bundled_files.values()}
    paths: dict[int, dict[str, str]] = {step_index: {} for step_index in sorted(required_steps)}
    for step_index in paths:
        # The inputs of `fetch` are downloaded, so they are not listed.
        for name, digest in (
            () if steps[step_index].output_directory else steps[step_index].inputs.items()
        ):
            if digest in bundled_files:
                paths[step_index][name] = bundled_files[digest].name
            elif producers[step_index][name] is None:
                path = name if inputs.get(name) == digest else make_unique_name(name, set(inputs))
                paths[step_index][name], inputs[path] = path, digest

    commands, used_names = [], set(inputs)
    output_directories: dict[int, PurePosixPath] = {}
    for step_index, path_by_name in paths.items():
        step = steps[step_index]
        for name, producer in producers[step_index].items():
            if producer:
                path_by_name[name] = str(output_directories[producer.step_index] / producer.name)
        output = make_unique_name(step.output, used_names)
        used_names.add(output)
        output_directories[step_index] = PurePosixPath(
            step.output_directory or PurePosixPath(output).parent
        )
        if step.arguments:
            arguments = [
                _rewrite_path_argument(argument, path_by_name) for argument in step.arguments
            ]
            arguments += [] if step.output_directory else ["-o", output]
            commands.append(shlex.join(["curate", *step.command.split(), *arguments]))
    return RebuildRecipe(commands, inputs)


def _find_producer(
    name: str, digest: str, previous_steps: Sequence[ManifestStep]
) -> _StepOutput | None:
    base_name = PurePosixPath(name).name
    for step_index, step in reversed(list(enumerate(previous_steps))):
        for output, output_digest in step.outputs.items() if step.arguments else ():
            if output_digest == digest and PurePosixPath(output).name == base_name:
                return _StepOutput(step_index, output)
            if output.startswith(f"{base_name}/"):
                return _StepOutput(step_index, base_name)
    return None


def _rewrite_path_argument(argument: str, paths: dict[str, str]) -> str:
    label, separator, name = argument.partition("=")
    if argument not in paths and name in paths:
        return f"{label}{separator}{paths[name]}"
    return paths.get(argument, argument)
