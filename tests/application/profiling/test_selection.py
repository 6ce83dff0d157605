"""The choice among candidates, given what their trials have shown."""

from a3d.application.profiling.findings import LONG_CALL, LONG_NEST, Findings
from a3d.application.profiling.model import Candidate, Profile
from a3d.application.profiling.selection import LARGE_CALLER, is_optional, select
from a3d.application.profiling.settings import ProfileSettings
from a3d.llvm.nests import nest_symbol

REFUSED = Findings(refused=True)
AMPLE, TINY = Findings(operations=1e5, reach=1e4), Findings(operations=20, reach=24)


def candidate(name, own, work=None, **links):
    function, _, loop = name.partition("@")
    symbol, work = nest_symbol(function, loop) if loop else name, work or own
    place = {"unit": "unit", "file": "main.c", "line": 1, "amdahl": 1}
    return Candidate(
        name=name,
        slug=name,
        symbol=symbol,
        share=work,
        work_share=work,
        own_share=own,
        **place,
        **links,
    )


def profile(*candidates, named=False):
    order = [each.slug for each in candidates if each.own_share]
    empty = {"samples": 1, "runs": 1, "seconds": 1, "functions": [], "kernels": []}
    return Profile(**empty, candidates=list(candidates), order=order, named=named)


def chosen(found, verdicts, **settings):
    """The kernels, and why each other candidate that was tried is none."""
    selection = select(
        found, ProfileSettings(**settings), lambda slug: verdicts.get(slug, Findings())
    )
    return [each.name for each in selection.kernels], selection.reasons


RIVALS = profile(
    candidate("copy", 0.5),
    candidate("solve", 0.4),
    candidate("tidy", 0.06),
    candidate("rare", 0.01),
)
LEAF = profile(candidate("leaf", 0.6, callers=["loop"]), candidate("loop", 0, 0.7))
NESTS = [
    candidate("step", 0.9, nests=["step@1", "step@5"]),
    candidate("step@1", 0, 0.5, nests=["step@2"]),
    candidate("step@2", 0, 0.45),
    candidate("step@5", 0, 0.35),
]


def test_only_the_hottest_is_tried_while_it_holds_up():
    assert chosen(RIVALS, {}) == chosen(RIVALS, {"copy": AMPLE}) == (["copy"], {})


def test_more_work_per_byte_outweighs_a_little_more_time():
    verdicts = {"copy": Findings(operations=1e4, reach=1e6), "solve": AMPLE}
    reason = "a call does little for its transfer: 10,000 operations on 1,000,000 bytes"
    assert chosen(RIVALS, verdicts) == (["solve"], {"copy": reason})
    assert chosen(RIVALS, verdicts, min_intensity=0) == (["copy"], {})


def test_several_kernels_leave_out_the_refused_and_the_cold():
    assert chosen(RIVALS, {"copy": REFUSED}, kernels=4)[0] == ["solve", "tidy"]


def test_a_small_function_gives_way_to_its_caller():
    assert chosen(LEAF, {"leaf": AMPLE})[0] == ["leaf"]
    assert chosen(LEAF, {"leaf": TINY})[0] == ["loop"]


def test_it_stays_if_the_caller_is_refused_or_too_large_or_too_long():
    for verdict in (REFUSED, Findings(size=LARGE_CALLER + 1), Findings(operations=2 * LONG_CALL)):
        kernels, reasons = chosen(LEAF, {"leaf": TINY, "loop": verdict})
        assert (kernels, list(reasons)) == (["leaf"], ["loop"])


def test_a_refused_function_or_nest_gives_way_to_the_nests_inside():
    for found in (profile(*NESTS), profile(*NESTS, named=True)):
        assert is_optional(found, "step")
        assert chosen(found, {"step": REFUSED})[0] == ["step@1", "step@5"]
        assert chosen(found, {"step": REFUSED, "step@1": REFUSED})[0] == ["step@2", "step@5"]
        assert chosen(found, {each.slug: REFUSED for each in NESTS})[0] == ["step"]


def test_long_calls_are_split_unless_the_function_was_named():
    verdicts = {
        "step": Findings(operations=2 * LONG_CALL),
        "step@1": Findings(operations=2 * LONG_NEST),
    }
    assert chosen(profile(*NESTS), verdicts)[0] == ["step@2", "step@5"]
    assert chosen(profile(*NESTS, named=True), verdicts)[0] == ["step"]


def test_a_named_function_never_gives_way_to_a_caller():
    found = profile(*LEAF.candidates, named=True)
    assert chosen(found, {"leaf": TINY}) == (["leaf"], {})
    assert not is_optional(found, "leaf")


def test_a_kernel_inside_another_makes_room_unless_others_call_it_too():
    verdicts = {"outer": Findings(functions=frozenset({"outer", "inner"}))}
    rest = [candidate("outer", 0.3, 0.6), candidate("other", 0.1, 0.3)]
    found = profile(candidate("inner", 0.5, callers=["outer"]), *rest)
    assert chosen(found, verdicts, kernels=2) == (
        ["outer", "other"],
        {"inner": "it is a part of outer"},
    )
    shared = profile(candidate("inner", 0.5, callers=["outer", "other"]), *rest)
    assert chosen(shared, verdicts, kernels=2)[0] == ["outer", "inner"]


def test_a_large_caller_with_work_of_its_own_does_not_take_the_place_of_its_callee():
    found = profile(candidate("leaf", 0.6), candidate("outer", 0.3, 0.9))
    modest = Findings(size=LARGE_CALLER, functions=frozenset({"leaf"}))
    large = Findings(size=LARGE_CALLER + 1, functions=frozenset({"leaf"}))
    assert chosen(found, {"leaf": TINY, "outer": modest})[0] == ["outer"]
    kernels, reasons = chosen(found, {"leaf": TINY, "outer": large})
    assert kernels == ["leaf"]
    assert "too many to stand in for leaf" in reasons["outer"]
