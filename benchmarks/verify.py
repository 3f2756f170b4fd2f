"""How long `verify` takes, and the counts that enumeration reaches. Run: python benchmarks/verify.py"""

import json
import subprocess
import time
from pathlib import Path

from harness import COMMAND, HERE, scratch, table

import fci_asp

RULES = HERE.parent / "examples" / "zhang-rules.fci"


def verify(*arguments: object) -> tuple[float, list[dict]]:
    start = time.perf_counter()
    done = subprocess.run([*COMMAND, "verify", *map(str, arguments), "--json"], capture_output=True, check=False)
    if done.returncode and not done.stdout:
        raise RuntimeError(done.stderr.decode())
    return time.perf_counter() - start, json.loads(done.stdout)["results"]


def sweeps():
    for arguments in ([], ["theorem-1", "rules", "--up-to", "8"]):
        seconds, results = verify(*arguments)
        as_expected = sum(result["status"] == result["expected"] for result in results)
        yield f"`{' '.join(['verify', *arguments])}`", f"{as_expected} of {len(results)}", seconds


def counts():
    for name, size in (("classes", 4), ("rules-complete", 5)):
        seconds, [result] = verify(name, "--up-to", size, "--labelled")
        figures = (f"{result[key]:,}" for key in ("graphs", "classes", "run"))
        yield f"`verify {name} --up-to {size} --labelled`", result["status"], *figures, seconds


def user_rules():
    with scratch() as folder:
        for options in ([], ["--graph", "ipg"], ["--with-knowledge"]):
            seconds = []
            for rule in fci_asp.load(RULES).rules:
                (path := Path(folder) / "rule.fci").write_text(rule.text)
                seconds.append(verify(path, *options)[0])
            yield " ".join(options) or "none", len(seconds), max(seconds)


if __name__ == "__main__":
    table("Whole runs", ["command", "statements as expected", "seconds"], sweeps())
    table(
        "Enumeration of every labelling", ["command", "status", "graphs", "classes", "cases run", "seconds"], counts()
    )
    table(
        "Zhang's rules as user rules, one a run, up to 6 variables", ["options", "rules", "most seconds"], user_rules()
    )
