"""The manual says what the product does. test_install.py follows docs/start.md."""

import re

import pytest
from flow.driver import ROOT, command
from product.manual import PAGES, commands

from a3d.cli.main import parser
from a3d.flow.config.model import Config
from a3d.flow.config.reference import reference

SHOWN = [words for page in PAGES for words in commands(page)]
STAND_INS = {
    "N": "1",
    "PERCENT": "90",
    "STAGE": "deps",
    "FORM": "rtl",
    "NAME": "vitis",
    "code|docs": "code",
}
NEEDS_MORE = re.compile(
    r"catapult|--slurm|llm\.mode|lammps|examples/|~/manuals|^a3d (init|install-tools)|--cores 2$|\["
)
"""A licence, a cluster, a model, a target, a long build or a folder of its own; or it is a synopsis."""


def test_the_page_of_settings_is_up_to_date():
    assert (ROOT / "docs/configuration.md").read_text() == reference(), (
        "its first lines say how to make it"
    )
    assert "| `numerics.error_margin` | `128.0` | Number ≥ 16, ≤ 1,000,000,000 |" in reference()


def test_every_setting_that_is_named_exists():
    keys = {f"{section}.{name}" for section, settings in Config() for name, _ in settings}
    pattern = rf"(?:`|--set[ =])((?:{'|'.join(Config.model_fields)})\.[a-z_]+)[`=]"
    named = {key for page in PAGES for key in re.findall(pattern, page.read_text())}
    assert len(named) >= len(keys)
    assert {
        key for key in named - keys if not key.endswith(("_", ".json", ".html", ".log", ".py"))
    } == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings
            ]


def test_every_command_is_accepted_with_all_its_options():
    ours = [words[1:] for words in SHOWN if words[0] == "a3d"]
    assert len(ours) > 25
    for words in ours:
        plain = [STAND_INS.get(word, word) for word in (word.strip("[].") for word in words)]
        assert parser().parse_args(plain[: plain.index("--")] if "--" in plain else plain).handler


@pytest.mark.slow
def test_the_commands_run(fresh):
    lines = [words for words in SHOWN if not NEEDS_MORE.search(" ".join(words))]
    assert len(lines) >= 10
    fresh.workload.rename(fresh.home / "app")
    for words in lines:
        if words[0] == "snakemake":  # The manual runs it in the checkout.
            words.insert(1, f"--snakefile={ROOT / 'Snakefile'}")
        command(
            *(re.sub(r"path/to/\w+|my-app|WORKLOAD", "app", word) for word in words), cwd=fresh.home
        )
