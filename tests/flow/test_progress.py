"""The lines that a run shows in place of Snakemake's own."""

from flow.driver import ROOT, command

from a3d.flow.progress import Progress


def test_progress_gives_an_estimate(tmp_path, monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    (tmp_path / ".builds/ab").mkdir(parents=True)
    (tmp_path / ".builds/ab/output").write_text("[1/40] a.o\n[10/40] b.o\n")
    progress = Progress(tmp_path)

    def lines_after(seconds):
        clock[0] += seconds
        progress.tick()
        return capsys.readouterr().err.splitlines()

    progress.started(1, "build", {"key": "ab"})
    assert lines_after(60) == [
        "[ 0:00] building the application",
        "[ 1:00] building the application, 25%, about 3 min left",
    ]
    point = {"workload": "w", "kernel": "f_kernel", "item": "1"}
    progress.ended(1)
    progress.started(2, "dse_point", point)
    assert lines_after(5) == ["[ 1:00] f: estimating designs"]
    progress.ended(2)
    progress.counted(2, 6)
    progress.started(3, "dse_point", point)
    assert lines_after(25) == ["[ 1:30] f: estimating designs, 33%, about 60 s left"]
    progress.ended(3)
    progress.started(4, "cosimulation", point)
    progress.ended(4)
    progress.started(5, "full_synthesis", point)
    assert lines_after(600)[-1] == "[11:30] f: verifying designs, 1 job done"


def test_plain_snakemake_shows_progress_and_the_cause_of_a_failure(fresh):
    (fresh.workload / "main.c").write_text("int main(void) { return absent; }\n")
    words = [
        "--snakefile",
        ROOT / "Snakefile",
        "--cores",
        1,
        "--config",
        f"workloads=['{fresh.workload}']",
    ]
    printed = command("snakemake", *words, cwd=fresh.home, status=1).stderr
    assert "] building the application" in printed
    assert printed.count("undeclared identifier 'absent'") == 1
    assert "rule build" not in printed
    assert "Error in rule build" in (fresh.folder / "snakemake.log").read_text()
