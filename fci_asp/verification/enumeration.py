"""The enumeration engine: each case of a family goes through the real driver, and a judge looks at the result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from fci_asp import running
from fci_asp.verification import families
from fci_asp.verification.checks import Check, Finding, Job
from fci_asp.verification.families import Case
from fci_asp.verification.observations import Counterexample, confirmed

MAX_ENUMERATED = 5  # variables; six have millions of classes

_CASES_A_JOB = 50

Judge = Callable[[Case], Counterexample | None]


@dataclass(frozen=True, kw_only=True)
class Enumeration(Check):
    engine = "enumeration"
    family: Callable[[int], list[Case]]
    judge: Judge
    most: int = MAX_ENUMERATED

    def jobs(self, size: int, labelled: bool) -> Sequence[Job]:
        """One labelling of every case comes first, since most faults show in all of them."""
        cases = self.family(size)
        batches = (cases[start : start + _CASES_A_JOB] for start in range(0, len(cases), _CASES_A_JOB))
        jobs: list[Job] = [partial(_judge_all, self.judge, batch) for batch in batches]
        return jobs + [partial(_judge_other_labellings, self.judge, case) for case in cases if labelled]

    def covers(self, size: int) -> Mapping[str, int]:
        cases = self.family(size)
        counts = {"graphs": sum(case.labellings * (len(case.members) or 1) for case in cases)}
        if self.family is not families.partly_hidden_dags:
            classes = cases if cases[0].members else families.classes(size)
            counts["classes"] = sum(case.labellings for case in classes)
        return counts


def _judge_all(judge: Judge, cases: Sequence[Case]) -> Finding:
    for case in cases:
        running.check_time()
        if found := judge(case):
            return Finding(confirmed(found))
    return Finding(run=len(cases))


def _judge_other_labellings(judge: Judge, case: Case) -> Finding:
    return _judge_all(judge, case.other_labellings())
