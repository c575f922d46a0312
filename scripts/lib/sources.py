"""The project's source files and what they include."""
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CPP_SUFFIXES = {".c", ".cpp", ".cu", ".h", ".hpp"}

_INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def git_files(*arguments: str) -> list[Path]:
    """The existing files that a git command lists, relative to the root."""
    command = ["git", arguments[0], "-z", *arguments[1:]]
    listing = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    return sorted({Path(name) for name in listing.stdout.split("\0") if (ROOT / name).is_file()})


def project_files() -> list[Path]:
    """All files that git tracks or would track."""
    return git_files("ls-files", "--cached", "--others", "--exclude-standard")


def includes(file: Path) -> list[str]:
    """The names in a file's #include lines."""
    return _INCLUDE.findall((ROOT / file).read_text(encoding="utf-8"))


def included_files(file: Path) -> set[Path]:
    """The project's files that a file includes directly."""
    folders = [file.parent, Path("src"), Path("include"), Path("tests")]
    candidates = ((ROOT / folder / name).resolve() for name in includes(file) for folder in folders)
    return {c.relative_to(ROOT) for c in candidates if c.is_file() and c.is_relative_to(ROOT)}


def with_includers(files: set[Path]) -> set[Path]:
    """These files, and all that include one of them, however indirectly."""
    graph = {file: included_files(file) for file in project_files() if file.suffix in CPP_SUFFIXES}
    reached = set(files)
    while more := {file for file, included in graph.items() if included & reached} - reached:
        reached |= more
    return reached
