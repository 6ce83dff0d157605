"""The statement tree as text, with the source's comments."""

from pathlib import Path

from a3d.extraction.closure.guards import guard_at
from a3d.extraction.closure.model import CallClosure
from a3d.extraction.emit.statements import (
    ForStatement,
    If,
    Jump,
    JumpTarget,
    Mark,
    SimpleStatement,
    Statement,
)
from a3d.extraction.emit.style import Style
from a3d.extraction.emit.syntax import comment
from a3d.llvm.metadata import Location


class Renderer:
    """Collects `lines`."""

    def __init__(self, closure: CallClosure, style: Style) -> None:
        self.root, self.style = Path(closure.root), style
        self.comments = {
            (str(self.root / note.file), note.line): note.text for note in closure.comments
        }
        self.labels: dict[JumpTarget, str] = {}
        self.lines: list[str] = []

    def block(self, statements: list[Statement], depth: int) -> None:
        """Append some statements."""
        pad = "  " * depth
        for statement in statements:
            if isinstance(statement, Jump):
                self.lines.append(pad + self._jump(statement))
            elif isinstance(statement, Mark):
                self.lines.append(f"{pad[2:]}{self._label(statement.target)}:;")
            else:
                self._comments(statement.place, pad)
            if isinstance(statement, SimpleStatement):
                note = f"  // {comment(statement.note)}" if statement.note else ""
                self.lines.append(f"{pad}{statement.text};{note}")
            elif isinstance(statement, If):
                self._if(statement, depth)
            elif isinstance(statement, ForStatement):
                self._loop(statement, depth)

    def _jump(self, jump: Jump) -> str:
        return f"goto {self._label(jump.target)};" if jump.word == "goto" else f"{jump.word};"

    def _label(self, target: JumpTarget) -> str:
        if target not in self.labels:
            self.labels[target] = self.style.names.take("next" if target.continues else "done")
        return self.labels[target]

    def _comments(self, place: Location | None, pad: str) -> None:
        """Those of a line and of the calls that it was inlined through, unless written already."""
        if place is None:
            return
        for step in reversed(list(place.chain())):
            for text in self.comments.pop((step.file, step.line), []):
                self.lines.append(f"{pad}// {comment(text)}")

    def _if(self, statement: If, depth: int) -> None:
        pad, opening = "  " * depth, "if"
        match statement:
            case If(yes=[Jump() as jump], no=[]):
                self.lines.append(f"{pad}if ({statement.condition.text}) {self._jump(jump)}")
                return
        while True:
            self.lines.append(f"{pad}{opening} ({statement.condition.text}) {{")
            self.block(statement.yes, depth + 1)
            if len(statement.no) != 1 or not isinstance(statement.no[0], If):
                break
            statement, opening = statement.no[0], "} else if"
        if statement.no:
            self.lines.append(f"{pad}}} else {{")
            self.block(statement.no, depth + 1)
        self.lines.append(f"{pad}}}")

    def _loop(self, loop: ForStatement, depth: int) -> None:
        pad, condition = "  " * depth, loop.condition.text if loop.condition else ""
        if self.style.labels:
            source = guard_at(self.root, loop.place, "")
            stem = loop.step.assigns.upper() if loop.step else source.line
            name = self.style.names.take(f"LOOP_{stem}")
            self.lines.append(f"{pad}{name}:  // {comment(Path(source.file).name)}:{source.line}")
        if loop.step:
            start = loop.start.text if loop.start else ""
            self.lines.append(f"{pad}for ({start}; {condition}; {loop.step.text}) {{")
        else:
            self.lines.append(f"{pad}while ({condition or 'true'}) {{")
        self.block(loop.body, depth + 1)
        self.lines.append(f"{pad}}}")
