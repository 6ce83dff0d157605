"""A project with a CMakeLists.txt."""

import re
import shlex
from pathlib import Path

from a3d.cli.onboarding.guessing import project
from a3d.cli.onboarding.guessing.project import Guess

_OPTION_ON = re.compile(r'(?i)\boption\s*\(\s*(\w+)\s+"[^"]*"\s+(?:on|true|yes|1)\s*\)')
_REQUIRED = re.compile(
    r"(?i)\bif\s*\(\s*NOT\s+DEFINED\s+(\w+)\s*\)\s*message\s*\(\s*FATAL_ERROR",
)
_EXECUTABLE = re.compile(
    r'(?i)\badd_executable\s*\(\s*"?([^\s")]+)"?(?=[\s)])(?!\s+(?:IMPORTED|ALIAS)\b)'
)
_PLAIN_CHOICE = "serial"


def guess(root: Path, place: str) -> Guess | None:
    """The build of the folder `place` of a project, if CMake makes it."""
    folder = root / place
    if not (folder / "CMakeLists.txt").is_file():
        return None
    top = project.read(folder / "CMakeLists.txt")
    settings = {"CMAKE_BUILD_TYPE": "Release"}
    notes = []
    for name in filter(project.MPI_SWITCH.fullmatch, _OPTION_ON.findall(top)):
        settings[name] = "OFF"
        notes.append(f"{name}=OFF builds it without MPI.")
    required = _REQUIRED.findall(top)
    if len(required) == 1 and re.search(rf"\b{_PLAIN_CHOICE}\b", top):
        settings[required[0]] = _PLAIN_CHOICE
        notes.append(f"The project requires {required[0]}, and `{_PLAIN_CHOICE}` is a guess.")
    elif required:
        notes.append(f"The project may require -D{'=... -D'.join(required)}=...")
    settings |= _left_to_the_user(folder)

    options = [f"-D{name}={value}" for name, value in settings.items()]
    configure = shlex.join(["cmake", "-S", place, "-B", "build", *options])
    return Guess("CMake", f"{configure} && cmake --build build", _programs(folder, settings), notes)


def _left_to_the_user(folder: Path) -> dict[str, str]:
    """MPI's compilers and other libraries, for a project that uses them and looks for nothing."""
    files = [*_lists(folder), *sorted(folder.rglob("*.cmake"))[: project.MOST_FILES]]
    text = "\n".join(map(project.read, files))
    if re.search(r"(?i)\b(find_(package|library)|pkg_\w+)\s*\(", text):
        return {}
    sources = project.sources_below(folder)
    headers = project.needed_headers(sources)
    languages = {"C" if source.suffix == ".c" else "CXX" for source in sources}
    libraries = [f"-l{name}" for name in project.libraries_of(headers) if name not in text]
    settings = {}
    for language in sorted(languages):
        if "mpi" in headers:
            settings[f"CMAKE_{language}_COMPILER"] = "mpicc" if language == "C" else "mpicxx"
        if libraries:
            settings[f"CMAKE_{language}_STANDARD_LIBRARIES"] = " ".join(libraries)
    return settings


def _lists(folder: Path) -> list[Path]:
    files = sorted(folder.rglob("CMakeLists.txt"), key=lambda file: (len(file.parts), file))
    return files[: project.MOST_FILES]


def _programs(folder: Path, settings: dict[str, str]) -> list[str]:
    top = project.read(folder / "CMakeLists.txt")
    variables = dict(re.findall(r'(?i)\bset\s*\(\s*(\w+)\s+"?([^\s")]+)"?\s*\)', top)) | settings
    if title := re.search(r'(?i)\bproject\s*\(\s*"?([\w.+-]+)', top):
        variables |= dict.fromkeys(["PROJECT_NAME", "CMAKE_PROJECT_NAME"], title[1])
    variables |= dict.fromkeys(["CMAKE_BINARY_DIR", "PROJECT_BINARY_DIR"], ".")
    found = []
    for file in _lists(folder):
        text = project.read(file)
        place = variables.get("CMAKE_RUNTIME_OUTPUT_DIRECTORY", file.parent.relative_to(folder))
        for name in _EXECUTABLE.findall(text):
            renamed = re.search(
                rf'\(\s*{re.escape(name)}\s+PROPERTIES[^)]*\bOUTPUT_NAME\s+"?([^\s")]+)', text
            )
            path = f"{place}/{renamed[1] if renamed else name}"
            found.append(str(Path("build", project.expand(path, variables))))
    return project.ranked(found)
