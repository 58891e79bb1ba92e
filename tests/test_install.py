"""uv.lock installs without a compiler on every Python version that `uv run` may select."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.utils import parse_wheel_filename
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
LOCK_TEXT = (ROOT / "uv.lock").read_text("utf-8")
PACKAGES = tomllib.loads(LOCK_TEXT)["package"]
MINOR_VERSIONS = [
    minor for minor in range(20) if f"3.{minor}" in SpecifierSet(PROJECT["requires-python"])
]
PURE_PYTHON_SOURCE_PACKAGES = {"gruut-lang-sw", "jamdict-data", "unicodecsv"}
MANYLINUX_VERSIONS = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(32))]
# Wheel platform tags by (sys_platform, platform_machine).
PLATFORM_TAGS = {
    ("linux", "x86_64"): [f"manylinux{version}_x86_64" for version in MANYLINUX_VERSIONS],
    ("linux", "aarch64"): [f"manylinux{version}_aarch64" for version in MANYLINUX_VERSIONS],
    ("darwin", "arm64"): list(tags.mac_platforms((14, 0), "arm64")),
    ("win32", "AMD64"): ["win_amd64"],
}


def list_installed_packages(environment):
    """Return the lock entries that `uv run --group test` installs under marker `environment`."""
    (project,) = (package for package in PACKAGES if package["name"] == PROJECT["name"])
    pending = [*project["dependencies"], *project["dev-dependencies"]["test"]]
    installed, visited = {}, set()
    while pending:
        dependency = pending.pop()
        name, extras = dependency["name"], tuple(dependency.get("extra", ()))
        is_required = "marker" not in dependency or Marker(dependency["marker"]).evaluate(
            environment
        )
        if is_required and (name, extras) not in visited:
            visited.add((name, extras))
            (installed[name],) = (
                package
                for package in PACKAGES
                if package["name"] == name
                and dependency.get("version") in (None, package["version"])
            )
            pending += installed[name].get("dependencies", [])
            for extra in extras:
                pending += installed[name]["optional-dependencies"][extra]
    return list(installed.values())


def has_compatible_wheel(package, supported_tags):
    file_names = (wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", []))
    return any(parse_wheel_filename(name)[3] & supported_tags for name in file_names)


@pytest.mark.parametrize("minor", MINOR_VERSIONS)
@pytest.mark.parametrize(("system", "machine"), PLATFORM_TAGS)
def test_locked_packages_need_no_compiler(system, machine, minor):
    platforms = PLATFORM_TAGS[system, machine]
    supported_tags = {
        *tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms),
        *tags.compatible_tags((3, minor), f"cp3{minor}", platforms),
    }
    environment = {
        "python_version": f"3.{minor}",
        "python_full_version": f"3.{minor}.0",
        "sys_platform": system,
        "platform_machine": machine,
        "os_name": "nt" if system == "win32" else "posix",
    }
    packages = list_installed_packages(environment)
    assert {"numba", "onnxruntime", "pytest"} <= {package["name"] for package in packages}
    source_builds = {
        package["name"] for package in packages if not has_compatible_wheel(package, supported_tags)
    }
    assert source_builds <= PURE_PYTHON_SOURCE_PACKAGES


def test_locked_pre_releases_are_pinned_for_pip():
    pre_releases = {
        f"{package['name']}=={package['version']}"
        for package in PACKAGES
        if Version(package.get("version", "0")).is_prerelease
    }
    assert pre_releases <= set(PROJECT["dependencies"])


def test_lock_refers_only_to_pypi():
    assert set(re.findall(r'https?://([^/"]+)', LOCK_TEXT)) == {
        "pypi.org",
        "files.pythonhosted.org",
    }
