"""Parsing a recipe and converting its steps into command lines."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from curate.core.toml_settings import convert, locate_key, read_toml
from curate.datasets.gather import built_in
from curate.errors import DataError, UsageError, format_invalid_choice

_BUILT_IN_DIRECTORY = Path(__file__).parent
_WORK_SUBDIRECTORIES = ("raw", "processed")
_SECONDARY_OUTPUT_KEYS = ("save", "phrase-table", "workdir")
# The parameter that a command's output fills in later steps that require it and omit it.
_OUTPUT_ROLE_BY_COMMAND = {
    **dict.fromkeys(("gather", "mine-bitext", "pronounce", "align", "split"), "table"),
    **dict.fromkeys(("train mlp", "train ot"), "model"),
}


class Recipe(msgspec.Struct, frozen=True):
    """A recipe file. `pair`, `seed` and `corrections` are defaults for every step."""

    steps: list[dict[str, Any]]
    pair: str | None = None
    seed: int | None = None
    corrections: str | None = None


class CommandParameter(NamedTuple):
    """A parameter of a command. `flag` is None for a positional argument."""

    flag: str | None
    negative_flag: str | None
    repeats: bool
    required: bool
    is_file: bool
    is_flag: bool


class RecipeStep(NamedTuple):
    """A resolved step. If `captures_stdout`, the command's stdout is saved to `output`."""

    number: int
    command: str
    arguments: list[str]
    output: Path | None
    captures_stdout: bool
    input_paths: list[Path]
    # The language pair of the whole recipe, if it names one.
    pair: str | None


# Command name -> recipe key -> parameter.
ParametersByCommand = Mapping[str, Mapping[str, CommandParameter]]


def find_recipe(name: str) -> Path | None:
    """Return the path of a built-in recipe or a file, or None if `name` is a language or pair."""
    built_in_recipes = {path.stem: path for path in _BUILT_IN_DIRECTORY.glob("*.toml")}
    if name in built_in_recipes:
        return built_in_recipes[name]
    if Path(name).is_file():
        return Path(name)
    if re.fullmatch("[A-Za-z]{2,3}(-[A-Za-z]{2,3})?", name):
        return None
    raise UsageError(
        f"'{name}' is neither a file, a language such as tr, nor a language pair such as ar-sw"
    )


def read_steps(
    path: Path, workdir: Path, commands: ParametersByCommand, corrections: Path | None
) -> list[RecipeStep]:
    """Parse and validate every step, so that an error in any is raised before the first runs."""
    data = read_toml(path)
    if isinstance(data.get("steps"), dict):
        raise DataError(f"{locate_key(path, 'steps')}: start each step with [[steps]], not [steps]")
    recipe = convert(data, Recipe, path)
    if corrections:
        recipe = msgspec.structs.replace(recipe, corrections=str(corrections.absolute()))
    planner = _StepPlanner(recipe, path, workdir, commands)
    return [
        planner.build_step(number, step)
        for number, raw_step in enumerate(recipe.steps, 1)
        for step in _prepend_fetch_step(raw_step)
    ]


def _prepend_fetch_step(step: dict[str, Any]) -> list[dict[str, Any]]:
    """Return `step`, preceded by a `fetch` step for built-in sources that are not installed."""
    sources = step.get("source")
    sources = sources if isinstance(sources, list) else [sources]
    path_by_source = built_in.get_files_to_fetch()
    names = [name for name in path_by_source if name in sources]
    if not names:
        return [step]
    files = [path_by_source[name] if name in names else name for name in sources]
    return [{"command": "fetch", "name": names}, step | {"source": files}]


def format_step_location(path: Path, step: int, key: str) -> str:
    return f"{locate_key(path, key, ('steps', step))}: step {step}"


class _StepPlanner:
    """Converts steps into command lines, tracking the outputs of the preceding steps."""

    def __init__(
        self, recipe: Recipe, path: Path, workdir: Path, commands: ParametersByCommand
    ) -> None:
        self._path, self._workdir, self._commands = path, workdir, commands
        defaults = {"workdir": workdir, **msgspec.structs.asdict(recipe)}
        self._defaults = {key: value for key, value in defaults.items() if value is not None}
        self._output_paths: dict[str, Path] = {}
        self._latest_output_by_role: dict[str, str] = {}
        self._secondary_outputs: set[Path] = set()

    def build_step(self, number: int, raw_step: Mapping[str, Any]) -> RecipeStep:
        for key, message in self._iter_errors(raw_step):
            raise DataError(f"{format_step_location(self._path, number, key)}: {message}")
        command, output_name = raw_step["command"], raw_step.get("output")
        parameters, input_paths = self._commands[command], list[Path]()
        output_directory = self._workdir / "processed" / self._path.stem
        # The origin model accompanies the origin table, and later steps refer to it by name.
        model_name = str(raw_step.get("save", "")) if command == "detect" else ""
        if model_name and Path(model_name).name == model_name:
            self._output_paths[model_name] = output_directory / model_name
        values = {
            key: self._resolve_path(value, input_paths) if parameters[key].is_file else value
            for key, value in self._merge_defaults(raw_step).items()
            if key in parameters and key != "output" and value != ""
        }
        self._secondary_outputs |= {
            Path(values[key]) for key in _SECONDARY_OUTPUT_KEYS if key in values
        }
        for missing_path in (file for file in input_paths if not self._is_available(file)):
            location = format_step_location(self._path, number, "command")
            raise DataError(f"{location}: {missing_path}: there is no such file")
        if output_name:
            self._output_paths[output_name] = values["output"] = output_directory / output_name
            if command in _OUTPUT_ROLE_BY_COMMAND:
                self._latest_output_by_role[_OUTPUT_ROLE_BY_COMMAND[command]] = output_name
        arguments = _build_arguments(values, parameters)
        return RecipeStep(
            number,
            command,
            arguments,
            values.get("output"),
            "output" not in parameters,
            input_paths,
            self._defaults.get("pair"),
        )

    def _is_language_code(self, value: str) -> bool:
        """Return whether `value` is a bare language code, as in `--donor ar`, and not a file."""
        return bool(re.fullmatch("[a-z]{2,3}", value)) and not (self._path.parent / value).exists()

    def _is_available(self, file: Path) -> bool:
        is_in_workdir = any(
            file.is_relative_to(self._workdir / name) for name in _WORK_SUBDIRECTORIES
        )
        return is_in_workdir or file in self._secondary_outputs or file.exists()

    def _merge_defaults(self, raw_step: Mapping[str, Any]) -> dict[str, Any]:
        parameters = self._commands[raw_step["command"]]
        required = {key for key, parameter in parameters.items() if parameter.required}
        values = self._defaults | {
            key: name for key, name in self._latest_output_by_role.items() if key in required
        }
        for key, value in raw_step.items():
            converted_value = (
                [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
            )
            values[key.replace("_", "-")] = converted_value
        return values

    def _iter_errors(self, raw_step: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        command = raw_step.get("command")
        if not isinstance(command, str):
            for key in get_close_matches("command", set(raw_step) - {"command"}, n=1):
                yield key, format_invalid_choice("option", key, ["command"])
            yield "command", '`command` is required, such as "gather"'
        if command not in self._commands:
            yield "command", format_invalid_choice("command", str(command), self._commands)
        parameters = self._commands[str(command)]
        for key, value in raw_step.items():
            name = key.replace("_", "-")
            if name not in (valid_keys := [*parameters, "command", "output"]):
                yield key, format_invalid_choice("option", key, valid_keys)
            if isinstance(value, list | dict) and not (
                name in parameters and parameters[name].repeats
            ):
                yield key, f"{key} takes one value; got {value!r}"
            if name in parameters and parameters[name].is_flag != isinstance(value, bool):
                expected = (
                    "true or false, without quotes" if parameters[name].is_flag else "a value"
                )
                yield key, f"{key} takes {expected}; got {value!r}"
        output = raw_step.get("output")
        if output is not None and (
            Path(str(output)).name != output or output in self._output_paths
        ):
            yield (
                "output",
                f"output must be a plain file name, unique in the recipe; got {output!r}",
            )
        values = self._merge_defaults(raw_step)
        for key, parameter in parameters.items():
            if (parameter.required or key == "output") and key not in values:
                yield "command", f"{command} needs `{key}`"

    def _resolve_path(self, value: Any, input_paths: list[Path]) -> Any:
        """Resolve `value` to a previous output, a path in `workdir`, or a path next to the recipe.

        Each resolved path is appended to `input_paths`.
        """
        if not isinstance(value, str):
            return (
                [self._resolve_path(item, input_paths) for item in value]
                if isinstance(value, list)
                else value
            )
        language_prefix = match[0] if (match := re.match("[A-Za-z]{2,3}=", value)) else ""
        name = value.removeprefix(language_prefix)
        # Sidecars of a previous output are outputs too: pairs.ar-en.tsv next to pairs.tsv.
        if output_path := self._output_paths.get(name) or self._output_paths.get(
            re.sub(r"\.[\w-]+\.tsv$", ".tsv", name)
        ):
            path = output_path.with_name(name)
        elif name.partition("/")[0] in _WORK_SUBDIRECTORIES:
            path = self._workdir / name
        elif name in built_in.BUILT_IN_SOURCES or self._is_language_code(value):
            return value
        else:
            path = self._path.parent / Path(name).expanduser()
        input_paths.append(path)
        return f"{language_prefix}{path}"


def _build_arguments(
    values: Mapping[str, Any], parameters: Mapping[str, CommandParameter]
) -> list[str]:
    options: list[str] = []
    arguments = []
    for name, parameter in parameters.items():
        flag, value = parameter.flag, values.get(name, [])
        for item in value if isinstance(value, list) else [value]:
            if flag is None:
                arguments.append(str(item))
            elif isinstance(item, bool):
                options += filter(None, [flag if item else parameter.negative_flag])
            else:
                options.append(f"{flag}={item}")
    return [*options, "--", *arguments]
