"""The XRT and mmio transports, built by a package's Makefile, with a simulated card behind them."""

import fcntl
import shutil
from pathlib import Path

import pytest
from system.transports.mapped_card import MappedCard
from system.transports.xclbin import COMPILER, needs_xrt, noop_device, write_xclbin

from a3d.abi.interface import Status
from a3d.application.system import compiler_libraries
from a3d.support import process
from a3d.system.assembly import assemble
from a3d.system.driver.sources import write_driver
from a3d.system.shell.generate import write_rtl
from a3d.system.simulation.card import build_simulator
from a3d.system.vitis.project import write_project
from a3d.technology.board import load_board

NATIVE = Path(__file__).parent / "transports"
NO_CARD, NO_ANSWER = str(Status.NO_CARD), str(Status.NO_ANSWER)


class Program:
    """application.cpp, with those parts of a package's driver that reach the card."""

    def __init__(self, system, package, *words):
        self.package, driver = package, package / "driver"
        write_driver(system, [], driver)
        for file in [*driver.glob("source/*.cpp"), *driver.glob("kernels/*.cpp")]:
            if file.name not in ("card.cpp", "build.cpp"):
                file.unlink()
        self.made = process.run(["make", f"CXX={COMPILER}", "CXXFLAGS=-Wall", *words], cwd=driver)
        search = [f"-I{driver}/source", f"-L{driver}", f"-Wl,-rpath,{driver}", "-la3d_driver"]
        search.append("-Wl,--allow-shlib-undefined")  # conda's linker does not look for XRT.
        process.run([COMPILER, NATIVE / "application.cpp", *search, "-o", package / "program"])

    def __call__(self, words, variables):
        """What it printed as words, and its messages."""
        done = process.run([self.package / "program", *words.split()], env=variables, timeout=60)
        return done.stdout.split(), done.stderr.splitlines()


def assert_falls_back(ending, status, *phrases):
    """Both calls leave the data alone, and one line says why."""
    printed, (message,) = ending
    assert printed == [status, status]
    assert all(phrase in message for phrase in phrases), message
    assert message.endswith("The application runs on the processor.")


@pytest.fixture(scope="module")
def rtl(tmp_path_factory):
    return tmp_path_factory.mktemp("card") / "rtl"


@pytest.fixture(scope="module")
def system(spin_part, rtl):
    """The kernel is there twice, so that the application can ask for one that is not number 0."""
    planned = assemble(load_board("u250"), [spin_part] * 2)
    return write_rtl(planned, [spin_part.folder] * 2, rtl)


@pytest.fixture(scope="module")
def simulator(system, rtl):
    return build_simulator(system, rtl, rtl.with_name("simulator.so"))


@pytest.fixture(scope="module")
def mmio(system, tmp_path_factory):
    program = Program(system, tmp_path_factory.mktemp("a package"), "TRANSPORT=mmio")
    assert "warning" not in program.made.stderr
    return program


@pytest.fixture
def card(simulator, tmp_path):
    return MappedCard(simulator, tmp_path)


def test_mmio_gives_the_results_and_a_child_keeps_off(mmio, card):
    with card.answering():
        printed, (message,) = mmio("5 3000 fork 0", card.variables)
    assert printed == ["0", "0", NO_CARD, "child", "0"]
    assert "the parent of this process holds it" in message


def test_mmio_passes_on_the_watchdog_and_a_lack_of_room(mmio, card):
    with card.answering():
        late = mmio("3000 5", card.variables | {"A3D_WATCHDOG": "1000"})
        (card.folder / "size").write_text("128\n")
        cramped = mmio("5", card.variables)
    assert (late[0], cramped[0]) == ([str(Status.TIMEOUT), "0"], [str(Status.NO_MEMORY)])


def test_mmio_stops_waiting(mmio, card):
    assert_falls_back(mmio("5 5", card.variables | {"A3D_WATCHDOG": "1"}), NO_ANSWER, "not answer")
    # Its call seems to run on, so the next process must not touch the buffer.
    card.buffer[:] = untouched = b"\x55" * len(card.buffer)
    assert_falls_back(mmio("5 5", card.variables), NO_CARD, "still busy")
    assert card.buffer[:] == untouched


def test_mmio_does_not_start_another_build(mmio, card):
    card.words[16] ^= 1
    before = card.words.tobytes()
    assert_falls_back(mmio("5 5", card.variables), str(Status.OTHER_BUILD), "another build")
    assert card.words.tobytes() == before


@pytest.mark.parametrize("name", ["registers", "buffer"])
def test_mmio_takes_a_card_alone(mmio, card, name):
    with (card.folder / name).open("r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        assert_falls_back(mmio("5 5", card.variables), NO_CARD, name, "another process is using")


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("A3D_REGISTERS", None, "A3D_REGISTERS is not set"),
        ("A3D_BUFFER", None, "A3D_BUFFER is not set"),
        ("A3D_REGISTERS_OFFSET", "-1", "not a number"),
        ("A3D_REGISTERS_OFFSET", "0x3000", "too short"),
        ("A3D_REGISTERS_OFFSET", "4", "cannot map"),
        ("registers", None, "cannot open"),
        ("size", None, "cannot read"),
        ("size", "8192", "too short"),
        ("size", "many", "holds no number"),
        ("phys_addr", "0x1020", "no multiple of 64"),
    ],
)
def test_mmio_says_what_is_missing(mmio, card, name, value, reason):
    variables = {key: text for key, text in card.variables.items() if key != name}
    if name.isupper():
        variables |= {name: value} if value else {}
    elif value:
        (card.folder / name).write_text(value)
    else:
        (card.folder / name).unlink()
    assert_falls_back(mmio("5 5", variables), NO_CARD, reason)


def test_without_xrt_make_still_gives_a_driver(system, tmp_path):
    nowhere = [f"XILINX_XRT={tmp_path}/no xrt", f"XRT_INCLUDE={tmp_path}/no xrt"]
    program = Program(system, tmp_path, *nowhere)
    assert "will reach no card" in program.made.stderr
    assert_falls_back(program("5 5", {}), NO_CARD, "built without XRT")
    with pytest.raises(process.ToolFailed, match=r"xrt_bo\.h"):
        process.run(["make", f"CXX={COMPILER}", "TRANSPORT=xrt", *nowhere], cwd=tmp_path / "driver")


@pytest.fixture(scope="module")
def xrt(system, tmp_path_factory):
    package = tmp_path_factory.mktemp("a package")
    program = Program(system, package)
    assert "warning" not in program.made.stderr
    write_project(system, package)
    write_xclbin(package / "vitis")
    return program


@pytest.fixture
def noop(tmp_path):
    return noop_device(tmp_path / "xrt")


@pytest.fixture(scope="module")
def bridge(xrt, simulator, tmp_path_factory):
    library = tmp_path_factory.mktemp("bridge") / "bridge.so"
    search = ["-isystem/usr/include/xrt", f"-I{xrt.package}/driver/source"]
    flags = ["-std=c++17", "-shared", "-fPIC", *search]
    process.run([COMPILER, *flags, NATIVE / "xrt_bridge.cpp", "-lxrt_coreutil", "-o", library])
    return {
        "LD_PRELOAD": str(library),
        "A3D_SIMULATOR": str(simulator),
        "LD_LIBRARY_PATH": str(compiler_libraries()),  # It needs a newer libstdc++ than Debian's.
    }


@needs_xrt
def test_xrt_completes_a_call_on_the_noop_device_and_finds_no_receipt(xrt, noop):
    # Had XRT failed, there would be a line for that too.
    assert_falls_back(xrt("5 5", noop), NO_ANSWER, "did not answer")


@needs_xrt
def test_xrt_gives_the_results_and_a_child_keeps_off(xrt, noop, bridge):
    printed, (message,) = xrt("5 3000 fork 0", noop | bridge | {"A3D_DEVICE": "0"})
    assert printed == ["0", "0", NO_CARD, "child", "0"]
    assert "belong to the parent" in message
    late = xrt("3000 5", noop | bridge | {"A3D_WATCHDOG": "1000"})
    assert late == ([str(Status.TIMEOUT), "0"], [])


@needs_xrt
def test_xrt_sends_a_batch_in_the_background_and_reports_its_failure(xrt, noop, bridge, tmp_path):
    driver, program = xrt.package / "driver", tmp_path / "sender"
    sources = [NATIVE / "sender.cpp", driver / "transports/xrt_transport.cpp"]
    flags = ["-std=c++20", "-isystem/usr/include/xrt", f"-I{driver}/source", "-pthread"]
    libraries = ["-lxrt_coreutil", "-ldl", "-Wl,--allow-shlib-undefined"]
    process.run([COMPILER, *flags, *sources, *libraries, "-o", program])
    variables = noop | bridge | {"A3D_XCLBIN": str(xrt.package / "vitis/a3d_accelerator.xclbin")}
    assert process.run([program], env=variables).stdout == "1 1 1\n"
    failing = variables | {"BRIDGE_TROUBLE": "large copy"}
    assert process.run([program], env=failing).stdout == "1 0 0\n"


@needs_xrt
def test_xrt_waits_with_a_limit(xrt, noop, bridge, system):
    two_seconds = str(2_000_000 * system.clock_mhz)
    trouble = {"BRIDGE_TROUBLE": "late", "A3D_WATCHDOG": two_seconds}
    printed, (limit, *messages) = xrt("5 5", noop | bridge | trouble)
    assert limit == "limit 7000"
    assert_falls_back((printed, messages), NO_ANSWER, "did not answer")


@needs_xrt
def test_no_exception_of_xrt_escapes(xrt, noop, bridge, tmp_path):
    printed, (cause, *messages) = xrt("5 5", noop | bridge | {"BRIDGE_TROUBLE": "copy"})
    assert cause == "a3d: XRT could not copy to the card: the link is down"
    assert_falls_back((printed, messages), NO_ANSWER)

    other = Path(shutil.copy(xrt.package / "vitis/a3d_accelerator.xclbin", tmp_path))
    other.write_bytes(other.read_bytes().replace(b"a3d_accelerator", b"other_hardware_"))
    for variables, reason in [
        ({"A3D_XCLBIN": str(other)}, "a3d_accelerator"),
        ({"A3D_XCLBIN": str(tmp_path / "missing")}, "cannot read"),
        ({"A3D_DEVICE": "first"}, "A3D_DEVICE is neither"),
        ({"XILINX_XRT": str(tmp_path)}, "No such library"),
    ]:
        assert_falls_back(xrt("5 5", noop | variables), NO_CARD, reason)
