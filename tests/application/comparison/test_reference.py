"""Telling timings from results, on a real program."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from application.projects import built, project

from a3d.abi.tolerance import Tolerance
from a3d.application.comparison.reference import Original
from a3d.extraction.snapshot.output import compare_output, printed_by
from a3d.support.errors import A3dError, Mismatch

# With SLOW it is slower and larger, as with an emulated kernel. With WRONG its result changes.
PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(int argc, char **argv) {
  double start = now(), result = getenv("WRONG") ? 2.5 : 1.5;
  if (argc > 2) {  // The share of a pause, in tens of per cent, which no even slowing changes.
    for (int i = 0; i < 1000; i++) start = now();
    for (int i = 0; i < 30; i++) now();
    if (getenv("SLOW")) usleep(300000);
    double middle = now();
    usleep(300000);
    double end = now();
    return printf("%.0f\n", 10 * (end - middle) / (end - start)), 0;
  }
  if (argc > 1) {
    for (int i = 0; i < 1000 && now() - start < atof(argv[1]); i++) result += 1;
    return printf("%.1f\n", result), 0;
  }
  struct timeval from, to;
  struct rusage usage;
  struct tms own;
  clock_t ticks = times(&own), used = clock();
  gettimeofday(&from, 0);
  if (getenv("SLOW")) {
    for (volatile char *p = malloc(24 << 20), *end = p + (24 << 20); p < end; p += 64) *p = 1;
    while (clock() - used < CLOCKS_PER_SEC / 8) {}
  }
  gettimeofday(&to, 0);
  getrusage(RUSAGE_SELF, &usage);
  char folder[4096];
  printf("in %s, process %d\n", getcwd(folder, sizeof folder), getpid());
  printf("time %.1f s, mean time of flight %.3f, cpu %.1f s\n", now() - start, result, (clock() - used) / 1e6);
  printf("%.1f %ld %ld\n", to.tv_sec - from.tv_sec + 1e-6 * (to.tv_usec - from.tv_usec), (times(&own) - ticks) / 10,
         usage.ru_maxrss >> 14);
  fprintf(fopen("result.txt", "a"), "%.3f\n", result);
}
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    home = tmp_path_factory.mktemp("a program")
    return built(
        project(home / "my app", {"main.c": PROGRAM, "result.txt": "earlier\n"}), home / "results"
    )


@pytest.fixture
def build(app, tmp_path):
    return app.variant(tmp_path / "changed")


def test_timings_that_print_alike_in_plain_runs_are_left_out_and_results_are_not(
    app, build, tmp_path
):
    reference = Original(app, tmp_path / "a folder")
    slow = reference.run(build, {"SLOW": "1"})
    found = reference.compare(slow, Tolerance())
    assert found.difference is None
    assert found.left_out >= 5
    assert found.files == ["result.txt"]
    assert slow.files["result.txt"].read_text() == "earlier\n1.500\n"

    wrong = reference.compare(reference.run(build, {"SLOW": "1", "WRONG": "1"}), Tolerance())
    assert "line 2 of standard output" in wrong.difference
    assert "flight 2.500" in wrong.difference


def test_a_share_of_the_time_is_left_out(app, build, tmp_path):
    reference = Original(app, tmp_path, "./app of shares")
    slow = reference.run(build, {"SLOW": "1"})
    assert slow.stdout != reference.original.stdout
    assert reference.compare(slow, Tolerance()).difference is None


def test_the_result_of_a_loop_with_a_time_limit_is_not_taken_for_a_timing(app, build, tmp_path):
    reference = Original(app, tmp_path, "./app 1.5")
    assert (
        "1002.5" in reference.compare(reference.run(build, {"WRONG": "1"}), Tolerance()).difference
    )


def test_recording_may_change_timings_but_no_result_beside_them(app, tmp_path):
    reference = Original(app, tmp_path)
    slow, wrong = (
        printed_by(app.variant(reference.place), {name: "1"}) for name in ("SLOW", "WRONG")
    )
    assert compare_output(slow, reference).lines_left_out == 3
    with pytest.raises(Mismatch, match=r"recording changed .* line 2 .*flight 2\.500"):
        compare_output(wrong, reference)


def test_a_check_command_sees_both_runs_and_must_pass_on_the_original(app, build, tmp_path):
    same_file = (
        'cmp result.txt "$A3D_FILES/result.txt" && cmp result.txt "$A3D_ORIGINAL_FILES/result.txt"'
    )
    printed = 'grep -q "flight 1.5" "$A3D_ORIGINAL_STDOUT" && grep -q "flight 2.5" "$A3D_STDOUT"'
    reference = Original(app, tmp_path / "a folder")
    reference.validate_check(same_file)
    with pytest.raises(
        A3dError, match="the original application does not pass the workload's own `check`"
    ):
        reference.validate_check(printed)

    wrong = reference.run(build, {"WRONG": "1"})
    assert reference.judge(printed, wrong, {}).agrees
    assert "differ" in reference.judge(same_file, wrong, {}).difference


@pytest.mark.parametrize(
    ("writing", "is_compared"),
    [
        ("./app {}", True),
        ("./app /dev/stdout > {}", True),
        ("./app /dev/stdout | cat >> {}", True),
        ("./app {0}.part && mv {0}.part {0}", True),
        ("rm -f {0}; ./app /dev/stdout | cat >> {0}", True),
        ("LD_LIBRARY_PATH=lib ./app {0}", True),
        ("./app {0} && rm {0}", False),
    ],
)
def test_a_file_outside_the_runs_folder_is_compared(tmp_path, writing, is_compared):
    main = """#include <cstdlib>
    #include <fstream>
    int main(int, char **argv) { std::ofstream(argv[1]) << (getenv("WRONG") ? 2.5 : 1.5) << "\\n"; }"""
    app = built(project(tmp_path / "w", {"m.cpp": main}, build="c++ m.cpp -o app"), tmp_path)
    outside = tmp_path / "result file"
    reference = Original(app, tmp_path / "runs", writing.format(f"'{outside}'"))
    build = app.variant(tmp_path / "changed")

    assert reference.compare(reference.run(build, {}), Tolerance()).agrees
    found = reference.compare(reference.run(build, {"WRONG": "1"}), Tolerance())
    assert found.agrees != is_compared
    assert found.files == ([str(outside)] if is_compared else [])


@pytest.mark.parametrize(
    "writing", ["echo > {0}/log.$$; echo $X > out.$$", "echo $X > {0}/out.$$; echo > log.$$"]
)
def test_files_that_are_named_after_the_process_find_their_partners(app, build, tmp_path, writing):
    reference = Original(app, tmp_path / "runs", "X=${X:-1.5}; " + writing.format(tmp_path))
    assert reference.compare(reference.run(build, {}), Tolerance()).agrees
    assert not reference.compare(reference.run(build, {"X": "2.5"}), Tolerance()).agrees


def test_two_jobs_of_a_workload_never_run_it_at_once(app, tmp_path):
    events = tmp_path / "events"
    command = f"echo start >> {events}; sleep 0.5; echo end >> {events}"
    jobs = [Original(app, tmp_path / name, command) for name in ("first", "second")]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda job: job.original, jobs))
    assert events.read_text().split() == ["start", "end", "start", "end"]
