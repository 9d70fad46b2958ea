rule screen_and_train:
    input:
        dataset=prepared,
        settings=lambda wildcards: plan.settings(
            f"check_screen/{wildcards.dataset}",
            ("stats", "measures", "screening", "research/checks", "research/study/network.py"),
            **design(wildcards) | {"repeats": config["checks"]["screen"]["repeats"]},
            dataset=plan.prepared(wildcards.dataset),
        ),
    output:
        f"{plan.scratch}/check_screen/{{dataset}}.csv",
    log:
        f"{LOGS}/screen_and_train/{{dataset}}.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/screen_and_train.py"


rule check_screen:
    """The screen's forecasts against trained networks."""
    input:
        classes=expand(
            rules.screen_and_train.output,
            dataset=[slug(name) for name in config["checks"]["screen"]["datasets"]],
        ),
        style=drawing_code,
    output:
        multiext(f"{RESULTS}/checks/screen/forecasts", ".png", ".pdf"),
        page=f"{RESULTS}/checks/screen/README.md",
        classes=f"{RESULTS}/checks/screen/classes.csv",
        accuracy=f"{RESULTS}/checks/screen/accuracy.csv",
        advice=f"{RESULTS}/checks/screen/advice.csv",
    log:
        f"{LOGS}/check_screen.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/check_screen.py"


rule simulate_audits:
    input:
        settings=lambda _: plan.settings(
            "check_audit",
            ("stats", "auditing", "research/checks/audit.py"),
            alpha=config["audit"]["alpha"],
            **config["checks"]["audit"],
        ),
    output:
        f"{plan.scratch}/check_audit/{{outcomes,[0-9]+}}.csv",
    log:
        f"{LOGS}/simulate_audits/{{outcomes}}.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/simulate_audits.py"


rule check_audit:
    """The audit's false alarms and power, by simulation."""
    input:
        tables=expand(rules.simulate_audits.output, outcomes=[2, 3, 10]),
        style=drawing_code,
    output:
        page=f"{RESULTS}/checks/audit/README.md",
        table=f"{RESULTS}/checks/audit/calibration.csv",
    log:
        f"{LOGS}/check_audit.log",
    conda:
        ENVIRONMENT
    params:
        alpha=config["audit"]["alpha"],
    script:
        "../scripts/check_audit.py"
