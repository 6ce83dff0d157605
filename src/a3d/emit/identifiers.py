"""Unique C++ identifiers."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

_KEYWORDS = """alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const
consteval constexpr constinit const_cast continue decltype default delete do double dynamic_cast else enum explicit
export extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator
or or_eq private protected public register reinterpret_cast requires return short signed sizeof static static_assert
static_cast struct switch template this thread_local throw true try typedef typeid typename typeof union unsigned using
virtual void volatile while xor xor_eq"""
_IN_USE = """a3d as at frame from_bits32 from_bits64 heap release require sized stack std to_bits traced errno linux
stderr stdin stdout unix"""
_LIBRARY_TYPES = """blkcnt blksize caddr char8 char16 char32 clock clockid cpu_set daddr dev div double error float fpos
fsid gid id ino int8 int16 int32 int64 intmax intptr key ldiv locale loff max_align mbstate mode nlink nullptr off pid
pthread ptrdiff quad register sigset size ssize stack time timer uid uint8 uint16 uint32 uint64 uintptr wchar wint"""
_RESERVED = frozenset([*_KEYWORDS.split(), *_IN_USE.split(), *(f"{name}_t" for name in _LIBRARY_TYPES.split())])


def identifier(words: Sequence[str]) -> str:
    """Some words as one name that is safe from the preprocessor, though not yet unique."""
    parts = [re.sub(r"[^A-Za-z0-9]+", "_", word).strip("_") for word in words]
    name = "_".join("self" if part == "this" else part for part in parts if part)
    name = name.lower() if name.isupper() and len(name) > 2 else name
    return name if name[:1].isalpha() else f"v{name}"


class Identifiers:
    """The names taken in one file."""

    def __init__(self) -> None:
        self._taken = set(_RESERVED)

    def copy(self) -> "Identifiers":
        """The same names, for a text that adds its own."""
        other = Identifiers()
        other._taken |= self._taken
        return other

    def take(self, stem: str, suffix: str = "") -> str:
        """`stem` and `suffix`, with a number between them if need be."""
        name, number = stem + suffix, 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}{suffix}"
        self._taken.add(name)
        return name


def shortest_names[Key: Hashable](paths: Mapping[Key, Sequence[str]]) -> dict[Key, str]:
    """For each list of words, as few of its last ones as tell it from the others."""
    lengths = {
        key: next((n for n in range(1, len(words)) if not words[-n].isdigit()), len(words))
        for key, words in paths.items()
    }
    while True:
        names = {key: identifier(words[len(words) - lengths[key] :]) for key, words in paths.items()}
        counts = Counter(names.values())
        unclear = [key for key, name in names.items() if counts[name] > 1 and lengths[key] < len(paths[key])]
        if not unclear:
            return names
        for key in unclear:
            lengths[key] += 1
