"""What a build runs as clang-scan-deps, which a3d's clang comes without.

CMake asks it which C++20 modules each source provides and imports, also in a project that has none.
The answer has the format of the C++ committee's paper P1689.
"""

import json
import re
import sys
from collections.abc import Sequence

from a3d.support import process

_DECLARATION = re.compile(r"^\s*(export\s+)?(module|import)\s+([\w.:]+)\s*;", re.MULTILINE)


def _rule(preprocessed: str, output: str) -> dict[str, object]:
    provides: list[dict[str, object]] = []
    imports = []
    module = ""
    for exported, keyword, name in _DECLARATION.findall(preprocessed):
        if keyword == "import":
            imports.append(module + name if name.startswith(":") else name)
        elif name != ":private":
            module = name.partition(":")[0]
            if exported or name != module:
                provides.append({"logical-name": name, "is-interface": bool(exported)})
            else:
                imports.append(name)  # An implementation unit imports its own interface.
    requires = [{"logical-name": name} for name in imports]
    return {"primary-output": output, "provides": provides, "requires": requires}


def _scan(command: Sequence[str]) -> int:
    position = command.index("-o")
    before, output, after = command[:position], command[position + 1], command[position + 2 :]
    finished = process.run([*before, *after, "-E", "-P"], timeout=None, check=False)
    sys.stderr.write(finished.stderr)
    if not finished.status:
        print(json.dumps({"version": 1, "revision": 0, "rules": [_rule(finished.stdout, output)]}))
    return finished.status


def main() -> int:
    """What the stand-in calls, with BUILD_FOLDER TOOL ARGUMENTS..."""
    words = sys.argv[3:]
    if words[:2] != ["-format=p1689", "--"] or "-o" not in words[:-1]:
        usage = "clang-scan-deps -format=p1689 -- COMPILER ARGUMENTS... -o OBJECT"
        print(f"a3d: the only form that a build can use is `{usage}`", file=sys.stderr)
        return 1
    return _scan(words[2:])
