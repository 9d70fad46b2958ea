# Plain paths: through `rules.x.output`, `make redraw` could not keep other rules from running.
STUDIES = [f"{RESULTS}/study/{dataset}" for dataset in plan.datasets]
TIMINGS = [f"{study}/timings.json" for study in STUDIES]
MEASURED = [
    *expand("{study}/{name}", study=STUDIES, name=["models.csv", "dataset.json", "pairs.csv"]),
    *expand(f"{RESULTS}/audit/{{name}}.csv", name=["kardis", "distributions", "simulation"]),
]
PROVENANCE = f"{RESULTS}/provenance.json"
ANALYSIS = [
    *expand("{study}/{name}.csv", study=STUDIES, name=["correlations", "splits"]),
    f"{RESULTS}/study/recall_model.csv",
    f"{RESULTS}/claims.csv",
]


rule analyse:
    input:
        MEASURED,
        settings=lambda _: plan.settings(
            "analysis",
            ("stats", "measures", "research/replication", "research/study"),
            config=plan.used_config(),
        ),
    output:
        ANALYSIS,
        provenance=PROVENANCE,
    log:
        f"{LOGS}/analyse.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/analyse.py"


rule draw_study:
    input:
        ANALYSIS,
        provenance=PROVENANCE,
        style=drawing_code,
    output:
        figures(*(f"{{dataset}}/{name}" for name in STUDY_FIGURES)),
    log:
        f"{LOGS}/draw_study/{{dataset}}.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/draw_study.py"


rule draw_summary:
    input:
        ANALYSIS,
        provenance=PROVENANCE,
        style=drawing_code,
    output:
        figures("correlations", "simulation", *(f"kardis/{case}" for case in plan.cases)),
    log:
        f"{LOGS}/draw_summary.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/draw_summary.py"


rule write_report:
    input:
        expand(rules.draw_study.output, dataset=plan.datasets),
        TIMINGS,
        rules.draw_summary.output,
        provenance=PROVENANCE,
    output:
        f"{RESULTS}/report.html",
        f"{RESULTS}/README.md",
    log:
        f"{LOGS}/write_report.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/write_report.py"
