"""The jobs that write into the results folder, and all that decides what each one writes."""

from typing import Any, TypedDict

from prebias.research.pipeline.code import code_hash
from prebias.research.pipeline.fingerprints import contents, digest
from prebias.research.pipeline.plan import Plan

_COSTLY = (
    "measure_pairs",
    "score_screen",
    "screen_tables",
    "screen_groups",
    "screen_random_groups",
    "score_audit",
    "simulate_designs",
    "check_intervals",
)


class Stage(TypedDict):
    """`key` is a hash of the settings and the code. `name` is the rule, with its subject if any."""

    results: str
    name: str
    key: str
    settings: dict[str, Any]


def _settings(plan: Plan, rule: str, subject: str) -> dict[str, Any]:
    config, alpha = plan.config, plan.config["audit"]["alpha"]
    match rule:
        case "collect_models":
            return {
                **plan.sampling(subject),
                "splits": plan.study["splits"],
                "sets": plan.sets,
                "entry": plan.entry(subject),
                "recipe": plan.recipe(subject),
                "measures": plan.measure_files(subject),
            }
        case "collect_compared":
            recipes = [[name, plan.recipe(subject, name)] for name in plan.compared]
            return {**plan.sampling(subject), "splits": plan.paired, "recipes": recipes}
        case "measure_pairs":
            design = {key: plan.sampling(subject)[key] for key in ("max_pairs", "seed")}
            return {"dataset": plan.prepared(subject), **design}
        case "run_cases":
            cases = {name: config["cases"][name] for name in plan.cases.values()}
            listed = [[name, case, plan.hashes(case)] for name, case in cases.items()]
            return {"alpha": alpha, "cases": listed}
        case "simulate_kardis":
            return {"alpha": alpha, **config["audit"]["simulation"]}
        case "audit_table":
            entry = {"alpha": alpha, **plan.tables[subject]}
            return {"entry": entry, "contents": contents(entry["file"])}
        case "analyse":
            return {"config": plan.used_config(), "tables": sorted(plan.tables)}
        case "draw_summary":
            return {"cases": list(plan.cases.values())}
        case "write_report":
            return {"cases": list(plan.cases.values()), "companions": plan.companions()}
        case "score_screen":
            return {"files": plan.screen_check_files()}
        case "screen_tables":
            return {"files": plan.stock_recall_files()}
        case "screen_groups":
            return {"folders": plan.stock_group_folders()}
        case "screen_random_groups":
            draws = config["checks"]["screen"].get("draws", 0)
            return {"tables": list(plan.stock_group_folders()), "draws": draws}
        case "score_audit":
            return {"files": plan.audit_check_files()}
        case "simulate_designs":
            return plan.audit_check()
        case "check_audit":
            return {"alpha": alpha}
        case "check_intervals":
            return dict(config["checks"].get("intervals", {"draws": 4000, "seed": 0}))
        case "count_work" | "draw_study" | "check_screen":
            return {}
    raise ValueError(f"{rule} is not a rule that writes results.")


def stage(plan: Plan, rule: str, subject: str = "") -> Stage:
    """A rule's job. Its subject is the dataset or table, for a rule that has a job for each."""
    settings = _settings(plan, rule, subject)
    if rule in _COSTLY:
        code = plan.costly_code(rule)
    else:
        code = code_hash(plan.scripts / f"{rule}.py", ["research/pipeline"])
    name = f"{rule}/{subject}" if subject else rule
    return Stage(results=plan.results, name=name, key=digest(settings, code), settings=settings)
