rule analyse:
    input:
        expand(rules.collect_models.output, dataset=plan.datasets),
        expand(rules.measure_pairs.output.pairs, dataset=plan.datasets),
        rules.run_cases.output,
        rules.simulate_kardis.output,
        settings=lambda _: plan.settings(
            "analysis", ("kardis", "measures", "replication", "study"), config=plan.used_config()
        ),
    output:
        expand(
            "{folder}/study/{dataset}/{name}.csv",
            folder=RESULTS,
            dataset=plan.datasets,
            name=["correlations", "splits"],
        ),
        f"{RESULTS}/study/recall_model.csv",
        f"{RESULTS}/claims.csv",
        provenance=f"{RESULTS}/provenance.json",
    log:
        f"{LOGS}/analyse.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/analyse.py"


rule draw_study:
    input:
        rules.analyse.output,
        provenance=rules.analyse.output.provenance,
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
        rules.analyse.output,
        provenance=rules.analyse.output.provenance,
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
        expand(rules.measure_pairs.output.timings, dataset=plan.datasets),
        rules.draw_summary.output,
        provenance=rules.analyse.output.provenance,
    output:
        f"{RESULTS}/report.html",
        f"{RESULTS}/README.md",
    log:
        f"{LOGS}/write_report.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/write_report.py"
