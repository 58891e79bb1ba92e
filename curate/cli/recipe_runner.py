"""Running a recipe by invoking the Typer command of each step."""

import io
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, get_type_hints

import typer

from curate.cli.app import app
from curate.cli.console import print_message
from curate.cli.output import RunConfig, create_job
from curate.cli.recipes.recipe import (
    CommandParameter,
    RecipeStep,
    find_recipe,
    format_step_location,
    read_steps,
)
from curate.cli.summary import print_summary
from curate.cli.warm_up import KERNEL_TASKS_BY_COMMAND, WarmUpTask, warm_up_caches
from curate.datasets.provenance.job import UnchangedError
from curate.errors import CurateError, DataError
from curate.phonology.languages import load_language, parse_pair

_STRING_TYPED_PATH_PARAMETERS = ("source",)


def run_recipe(recipe: str, workdir: Path, force: bool, corrections: Path | None) -> list[Path]:
    """Run a recipe, and return the outputs' paths."""
    root = typer.main.get_command(app)
    commands = {name: command for name, command in _iter_commands(root) if name != "run"}
    parameters = {name: _get_parameters(command) for name, command in commands.items()}
    summary: list[tuple[RecipeStep, str]] = []
    for path in _iter_recipe_paths(recipe, workdir):
        steps = read_steps(path, workdir, parameters, corrections)
        new_steps = steps[len(summary) :]
        contexts = [_create_context(commands[step.command], step, path) for step in new_steps]
        tasks = [task for step in new_steps for task in _list_warm_up_tasks(step)]
        with warm_up_caches(tasks):
            for step, context in zip(new_steps, contexts, strict=True):
                print_message(f"[{len(summary) + 1}/{len(steps)}] {step.command}")
                context.obj = RunConfig(skip_unchanged=not force, work_directory=workdir)
                summary.append((step, _run_and_time_step(step, context)))
    print_summary(summary)
    return [step.output for step, _ in summary if step.output]


def _iter_recipe_paths(recipe: str, workdir: Path) -> Iterator[Path]:
    """Yield versions of the recipe. Each later one extends the last, once that has run."""
    if path := find_recipe(recipe):
        yield path
        return
    from curate.cli.recipes import general

    if "-" in recipe:
        yield general.generate_pair_recipe(parse_pair(recipe), workdir)
    else:
        yield from general.generate_language_recipes(load_language(recipe), workdir)


def _iter_commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _iter_commands(command, f"{name} ")
        else:
            yield prefix + name, command


def _get_parameters(command: Any) -> dict[str, CommandParameter]:
    parameters, type_hints = {}, get_type_hints(command.callback)
    for option in command.params:
        flag = next((flag for flag in option.opts if flag.startswith("--")), None)
        name = flag.removeprefix("--") if flag else option.name.replace("_", "-")
        negative_flag = next(iter(option.secondary_opts), None)
        is_file = (
            any(
                type_name in str(type_hints.get(option.name))
                for type_name in ("Path", "LanguageFile")
            )
            or name in _STRING_TYPED_PATH_PARAMETERS
        )
        repeats = option.multiple or option.nargs == -1
        parameters[name] = CommandParameter(
            flag,
            negative_flag,
            repeats,
            option.required,
            is_file,
            getattr(option, "is_flag", False),
        )
        if flag is None and " " in (option.metavar or ""):  # MODEL... TABLE is two recipe keys
            combined = parameters.pop(name)
            for part in option.metavar.lower().split():
                parameters[part.rstrip(".")] = combined._replace(repeats=part.endswith("..."))
    return parameters


def _create_context(command: Any, step: RecipeStep, path: Path) -> Any:
    try:
        return command.make_context(f"curate {step.command}", list(step.arguments))
    except typer.TyperException as error:
        key = getattr(getattr(error, "param", None), "name", "command")
        raise DataError(
            f"{format_step_location(path, step.number, key)}: {error.format_message()}"
        ) from error


def _list_warm_up_tasks(step: RecipeStep) -> list[WarmUpTask]:
    tasks: list[WarmUpTask] = list(KERNEL_TASKS_BY_COMMAND.get(step.command, ()))
    if step.command == "train ot" and step.pair:
        flag = "--lexicon="
        lexicons = [item.removeprefix(flag) for item in step.arguments if item.startswith(flag)]
        tasks.append(["index_ot_lexicons", step.pair, *lexicons])
    return tasks


def _run_and_time_step(step: RecipeStep, context: Any) -> str:
    """Run `step`, and return its duration as text, or "unchanged" if it was skipped."""
    start = time.monotonic()
    try:
        _run_step(step, context)
    except UnchangedError:
        print_message("Unchanged, so skipped")
        return "unchanged"
    except CurateError as error:
        raise type(error)(f"step {step.number} ({step.command}): {error}") from error
    return f"{time.monotonic() - start:.1f} s"


def _run_step(step: RecipeStep, context: Any) -> None:
    if not (step.captures_stdout and step.output):
        context.command.invoke(context)
        return
    # Capture the stdout of a command that has no output file, so that its step can be cached.
    job = create_job(context, step.output, output_kind="file", extra_inputs=step.input_paths)
    with redirect_stdout(io.StringIO()) as stdout:
        context.command.invoke(context)
    job.save(lambda path: path.write_text(stdout.getvalue(), "utf-8", newline=""))
