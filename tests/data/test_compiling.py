import subprocess
import sys

HEAD = "from fci_asp.statistics.compiling import entry, inner\n"


def test_compiled_code_is_not_kept_when_a_function_that_it_calls_changes(tmp_path):
    (tmp_path / "outer.py").write_text(f"{HEAD}from callee import value\n@entry\ndef call(): return value()\n")
    for value in (1, 22):
        (tmp_path / "callee.py").write_text(f"{HEAD}@inner\ndef value(): return {value}\n")
        done = subprocess.run(
            [sys.executable, "-c", "import outer; print(outer.call())"], cwd=tmp_path, capture_output=True, check=True
        )
        assert int(done.stdout) == value
