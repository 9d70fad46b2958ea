# Plain paths: through `rules.x.output`, `make redraw` could not keep other rules from running.
MEASURED = [*STUDY_TABLES, *CASE_TABLES, *SIMULATION]
ANALYSIS = [
    *in_results("provenance.json", "claims.csv", "study/recall_model.csv"),
    *(study_files("correlations.csv", "splits.csv") if plan.paired else []),
    *(study_files("ranking.csv") if plan.drawn else []),
    *(study_files("findings.csv", "weighting.csv") if plan.compared else []),
]
DATASET_FIGURES = figures(*(f"{{dataset}}/{name}" for name in STUDY_FIGURES))
SUMMARY_FIGURES = [
    *(figures("correlations") if plan.datasets and plan.paired else []),
    *(figures("ranking", "forecasts") if plan.datasets and plan.drawn else []),
    *(figures("models") if plan.datasets and plan.compared else []),
    *(figures("simulation", *(f"kardis/{case}" for case in plan.cases)) if plan.cases else []),
]
FIGURES = [*expand(DATASET_FIGURES, dataset=plan.datasets if plan.paired else []), *SUMMARY_FIGURES]
PAGES = in_results("report.html", "README.md", "tables.tex")
EVERYTHING = [*PAGES, *FIGURES, *ANALYSIS, *MEASURED, *OWN_AUDITS]


rule analyse:
    """Also removes the files of a dataset, case or table that has left the config."""
    input:
        MEASURED,
        receipt=receipt("analyse"),
    output:
        ANALYSIS,
    log:
        f"{LOGS}/analyse.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("analyse"),
        kept=[*EVERYTHING, *in_results("checks")],
    script:
        "../scripts/analyse.py"


rule draw_study:
    input:
        ANALYSIS,
        receipt=receipt("draw_study"),
    output:
        DATASET_FIGURES,
    log:
        f"{LOGS}/draw_study/{{dataset}}.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("draw_study"),
    script:
        "../scripts/draw_study.py"


rule draw_summary:
    input:
        ANALYSIS,
        receipt=receipt("draw_summary"),
    output:
        SUMMARY_FIGURES,
    log:
        f"{LOGS}/draw_summary.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("draw_summary"),
    script:
        "../scripts/draw_summary.py"


rule write_report:
    input:
        FIGURES,
        ANALYSIS,
        receipt=receipt("write_report"),
    output:
        PAGES,
    log:
        f"{LOGS}/write_report.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("write_report"),
    script:
        "../scripts/write_report.py"
