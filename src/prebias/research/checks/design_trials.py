"""Check the audit in each design: its false flags, and its power beside the standard test's."""

from typing import Any

import pandas as pd

from prebias.auditing.audit import run_audit
from prebias.auditing.findings import AuditFields
from prebias.auditing.question import Question
from prebias.auditing.record import Record
from prebias.reading.options import Reading
from prebias.research.checks.designs import DESIGNS, STANDARD_TESTS
from prebias.seeds import generator
from prebias.stats.intervals import wilson


def design_row(name: str, draws: int, seed: int, alpha: float) -> dict[str, Any]:
    """A false alarm is any flag, a single stratum's too. Power counts only the overall flag."""
    design, rng = DESIGNS[name], generator("design", seed, name)
    question = Question(outcome="y", group=["g"], alpha=alpha, **design.options)
    standard = STANDARD_TESTS[design.standard]

    def audited(table: pd.DataFrame) -> AuditFields:
        return run_audit(table, question, Reading(), Record("", None, None, {}))

    alarms = covered = paradoxes = found = standard_alarms = standard_found = 0
    for _ in range(draws):
        result = audited(table := design.table(rng, 0))
        gap = result.findings[0].judged[0]
        alarms += result.flagged
        covered += gap.gap_low <= 0 <= gap.gap_high
        paradoxes += result.findings[0].reversal
        standard_alarms += standard(table) <= alpha
        found += audited(table := design.table(rng, design.effect)).findings[0].flagged
        standard_found += standard(table) <= alpha
    low, high = wilson(alarms, draws)
    return {
        "design": name,
        "draws": draws,
        "false_alarms": alarms / draws,
        "low": float(low),
        "high": float(high),
        "interval_coverage": covered / draws,
        "false_paradoxes": paradoxes / draws,
        "power": found / draws,
        "standard": design.standard,
        "standard_false_alarms": float(standard_alarms / draws),
        "standard_power": float(standard_found / draws),
    }
