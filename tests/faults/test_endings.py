"""The real command, when its disk, its streams or its life are cut short."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

import pytest

import fci_asp
from fci_asp.solver import Program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses a POSIX shell and Linux devices")


@pytest.fixture
def shell(tmp_path, examples):
    """Run a line in a folder that holds model.fci. In it, `fci` is the command."""
    (tmp_path / "model.fci").write_bytes((examples / "breathing.fci").read_bytes())

    def run(line, **variables):
        environment = os.environ | {"PYTHON": sys.executable, "PYTHONUNBUFFERED": "", **variables}
        script = f'fci() {{ "$PYTHON" -B -m fci_asp "$@"; }}; {line}'
        return subprocess.run(["sh", "-c", script], cwd=tmp_path, env=environment, capture_output=True, check=False)

    return run


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(shell, unbuffered):
    done = shell("ulimit -f 1; fci pag model.fci > cut.txt", PYTHONUNBUFFERED=unbuffered)
    assert (done.returncode, done.stderr) == (2, b"error: File too large\n")


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("fci pag model.fci > /dev/full", 2, b"error: No space left on device\n"),
        ("fci pag absent.fci 2> /dev/full", 2, b""),
        ("fci pag model.fci -o pag.json >&- 2>&- && test -s pag.json", 0, b""),
    ],
)
def test_a_full_or_closed_stream_gives_no_traceback(shell, line, status, said):
    done = shell(line)
    assert (done.returncode, done.stderr) == (status, said)


def test_a_pipe_gets_utf_8_whatever_the_locale(shell, spec):
    spec("Größe -> 血圧")
    done = shell("fci pag study.fci --json", PYTHONIOENCODING="cp1252")
    assert json.loads(done.stdout.decode())["variables"] == ["Größe", "血圧"]


def test_a_write_that_runs_out_of_room_keeps_the_old_file(shell, spec, tmp_path):
    old = spec("old", "pag.txt")
    done = shell("ulimit -f 1; fci pag model.fci -o pag.txt")
    assert (done.returncode, old.read_text()) == (2, "old")
    assert sorted(os.listdir(tmp_path)) == ["model.fci", "pag.txt"]


def test_a_kill_during_a_write_keeps_the_old_file(shell, spec):
    old = spec("old", "pag.json")
    script = (
        "import os, fci_asp; os.fsync = lambda _: os.kill(os.getpid(), 9); fci_asp.pag('model.fci').save('pag.json')"
    )
    done = shell('exec "$PYTHON" -c "$SCRIPT"', SCRIPT=script)
    assert (done.returncode, old.read_text()) == (-signal.SIGKILL, "old")


def test_a_read_only_folder_is_reported(shell, tmp_path):
    as_anyone = "" if os.geteuid() else "setpriv --bounding-set=-dac_override"  # root could write there
    if shell(f"mkdir shut; echo old > shut/pag.json; chmod 555 shut; {as_anyone} test ! -w shut").returncode:
        pytest.skip("no folder can be made read-only here")
    done = shell(f'{as_anyone} "$PYTHON" -m fci_asp pag model.fci -o shut/pag.json')
    assert (done.returncode, done.stderr) == (2, b"error: shut/pag.json: cannot write it: Permission denied\n")
    assert (tmp_path / "shut/pag.json").read_text() == "old\n"


@pytest.mark.parametrize(
    "line",
    [
        "pag study.fci -o soft.fci",
        "pag soft.fci -o study.fci",
        "pag study.fci -o hard.fci",
        "pag study.fci -o known.fci",
        "pag named.fci:G -o named.fci",
        "compare named.fci:G study.fci -o study.fci --to txt",
        "verify rule.fci --up-to 2 -o rule.fci --to txt",
    ],
)
def test_no_road_leads_output_onto_an_input(run, spec, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    study = spec('A -> B; knowledge "known.fci"')
    spec("know A before B", "known.fci")
    spec("graph G { A -> B }", "named.fci")
    spec("rule R: A *-> B => A *-> B", "rule.fci")
    (tmp_path / "soft.fci").symlink_to(study)
    (tmp_path / "hard.fci").hardlink_to(study)
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    assert "will not overwrite" in run(*line.split()).stderr
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


@pytest.mark.slow
def test_ctrl_c_ends_graphviz_too(spec, tmp_path):
    psutil = pytest.importorskip("psutil")
    model = spec("\n".join(f"X{a // 3} -> X{a // 3 + 1 + a * 7 % 97}" for a in range(5_400)))
    command = [sys.executable, "-m", "fci_asp", "convert", model, "-o", tmp_path / "model.svg"]
    with subprocess.Popen(command, start_new_session=True) as process:
        while not (busy := [c for c in psutil.Process(process.pid).children() if c.cpu_times().user > 0.5]):
            assert process.poll() is None
            time.sleep(0.05)
        [graphviz] = busy
        used = graphviz.cpu_times().user
        os.killpg(process.pid, signal.SIGINT)
    with contextlib.suppress(psutil.NoSuchProcess):
        while graphviz.status() != psutil.STATUS_ZOMBIE:
            assert graphviz.cpu_times().user < used + 0.5
            time.sleep(0.05)


@pytest.mark.slow
def test_threads_that_ground_large_programs_do_not_crash(shell):
    """clingo 5.8.0 crashes when two threads make its table of symbols grow, which needs a fresh process."""
    script = """
from concurrent.futures import ThreadPoolExecutor
import fci_asp
texts = ["\\n".join(f"X{v} -> {{X{v + 1 + v % k}, X{v + k + 1}}}" for v in range(400)) for k in range(2, 18)]
studies = list(map(fci_asp.parse, texts))
with ThreadPoolExecutor(16) as threads:
    together = list(threads.map(lambda study: fci_asp.pag(study).edges, studies))
assert together == [fci_asp.pag(study).edges for study in studies]
"""
    done = shell('"$PYTHON" -c "$SCRIPT"', SCRIPT=script)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_time_limit_that_passes_inside_a_clingo_callback_keeps_its_words():
    def late(_):
        raise fci_asp.TimeLimitError

    with pytest.raises(fci_asp.TimeLimitError, match="raise --time-limit"):
        Program([], "p(@late(1)).", functions={"late": late})


def test_the_caret_stands_under_its_column_after_wide_letters():
    with pytest.raises(fci_asp.InputError) as caught:
        fci_asp.parse("血圧 -> -> B")
    assert str(caught.value).splitlines()[-1] == " " * len("    WWWW -> ") + "^"
