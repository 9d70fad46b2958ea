SCREEN_CHECK = {
    name: f"{RESULTS}/checks/screen/{name}.csv" for name in ("classes", "accuracy", "advice")
}
GROUP_CHECK = {
    name: f"{RESULTS}/checks/screen/{name}.csv" for name in ("groups", "weights", "false_flags")
}


rule screen_and_train:
    input:
        dataset=prepared,
    output:
        "work/checks/screen/{dataset}/{key}.csv",
    log:
        "work/logs/screen_and_train/{dataset}/{key}.log",
    conda:
        ENVIRONMENT
    params:
        design=lambda wildcards: plan.screen_check(wildcards.dataset),
    script:
        "../scripts/screen_and_train.py"


rule score_screen:
    input:
        classes=lambda _: plan.screen_check_files(),
        receipt=receipt("score_screen"),
    output:
        **SCREEN_CHECK,
    log:
        f"{LOGS}/score_screen.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("score_screen"),
    script:
        "../scripts/score_screen.py"


rule train_stock_models:
    input:
        lambda wildcards: plan.table_downloads(wildcards.table),
    output:
        "work/checks/tables/{table}/{key}.csv",
    log:
        "work/logs/train_stock_models/{table}/{key}.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/train_stock_models.py"


rule screen_tables:
    input:
        lambda _: list(plan.stock_recall_files().values()),
        lambda _: [f for name in plan.stock_recall_files() for f in plan.table_downloads(name)],
        receipt=receipt("screen_tables"),
    output:
        f"{RESULTS}/checks/screen/tables.csv",
    log:
        f"{LOGS}/screen_tables.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("screen_tables"),
    script:
        "../scripts/screen_tables.py"


rule train_stock_groups:
    input:
        lambda wildcards: plan.table_downloads(wildcards.table),
    output:
        answers="work/checks/groups/{table}/{key}/answers.csv",
        remedies="work/checks/groups/{table}/{key}/remedies.csv",
    log:
        "work/logs/train_stock_groups/{table}/{key}.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/train_stock_groups.py"


rule screen_groups:
    input:
        lambda _: [f"{folder}/answers.csv" for folder in plan.stock_group_folders().values()],
        group_downloads,
        receipt=receipt("screen_groups"),
    output:
        groups=GROUP_CHECK["groups"],
        weights=GROUP_CHECK["weights"],
    log:
        f"{LOGS}/screen_groups.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("screen_groups"),
    script:
        "../scripts/screen_groups.py"


rule screen_random_groups:
    input:
        group_downloads,
        receipt=receipt("screen_random_groups"),
    output:
        GROUP_CHECK["false_flags"],
    log:
        f"{LOGS}/screen_random_groups.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        stage=stage("screen_random_groups"),
    script:
        "../scripts/screen_random_groups.py"


rule check_screen:
    """The screen's forecasts against stock models on tables, and against networks on images."""
    input:
        **SCREEN_CHECK,
        **GROUP_CHECK,
        tables=f"{RESULTS}/checks/screen/tables.csv",
        receipt=receipt("check_screen"),
    output:
        multiext(f"{RESULTS}/checks/screen/forecasts", ".png", ".pdf", ".svg"),
        multiext(f"{RESULTS}/checks/screen/tables", ".png", ".pdf", ".svg"),
        multiext(f"{RESULTS}/checks/screen/groups", ".png", ".pdf", ".svg"),
        page=f"{RESULTS}/checks/screen/README.md",
    log:
        f"{LOGS}/check_screen.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("check_screen"),
    script:
        "../scripts/check_screen.py"


rule simulate_audits:
    output:
        "work/checks/audit/{outcomes}/{key}.csv",
    log:
        "work/logs/simulate_audits/{outcomes}/{key}.log",
    conda:
        ENVIRONMENT
    params:
        settings=plan.audit_check(),
    script:
        "../scripts/simulate_audits.py"


rule score_audit:
    input:
        tables=lambda _: plan.audit_check_files(),
        receipt=receipt("score_audit"),
    output:
        f"{RESULTS}/checks/audit/calibration.csv",
    log:
        f"{LOGS}/score_audit.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("score_audit"),
    script:
        "../scripts/score_audit.py"


rule simulate_designs:
    input:
        receipt=receipt("simulate_designs"),
    output:
        f"{RESULTS}/checks/audit/designs.csv",
    log:
        f"{LOGS}/simulate_designs.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        stage=stage("simulate_designs"),
    script:
        "../scripts/simulate_designs.py"


rule check_audit:
    """The audit's false alarms and power, by simulation."""
    input:
        f"{RESULTS}/checks/audit/calibration.csv",
        f"{RESULTS}/checks/audit/designs.csv",
        receipt=receipt("check_audit"),
    output:
        f"{RESULTS}/checks/audit/README.md",
    log:
        f"{LOGS}/check_audit.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("check_audit"),
    script:
        "../scripts/check_audit.py"


rule check_intervals:
    """How often the study's intervals hold the truth, by simulation."""
    input:
        receipt=receipt("check_intervals"),
    output:
        f"{RESULTS}/checks/intervals/coverage.csv",
    log:
        f"{LOGS}/check_intervals.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("check_intervals"),
    script:
        "../scripts/check_intervals.py"
