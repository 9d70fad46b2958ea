CASE_TABLES = in_results("audit/kardis.csv", "audit/distributions.csv") if plan.cases else []
SIMULATION = in_results("audit/simulation.csv") if plan.cases else []
OWN_AUDITS = expand(
    in_results("audit/{table}/findings.json", "audit/{table}/report.html"), table=plan.tables
)


rule run_cases:
    input:
        plan.case_downloads(),
        receipt=receipt("run_cases"),
    output:
        cases=f"{RESULTS}/audit/kardis.csv",
        distributions=f"{RESULTS}/audit/distributions.csv",
    log:
        f"{LOGS}/run_cases.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        stage=stage("run_cases"),
    script:
        "../scripts/run_cases.py"


rule simulate_kardis:
    input:
        receipt=receipt("simulate_kardis"),
    output:
        f"{RESULTS}/audit/simulation.csv",
    log:
        f"{LOGS}/simulate_kardis.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("simulate_kardis"),
    script:
        "../scripts/simulate_kardis.py"


rule audit_table:
    """The file's name stays out of `input`, where braces in it would be taken for wildcards."""
    input:
        receipt=receipt("audit_table"),
    output:
        findings=f"{RESULTS}/audit/{{table}}/findings.json",
        page=f"{RESULTS}/audit/{{table}}/report.html",
    log:
        f"{LOGS}/audit_table/{{table}}.log",
    conda:
        ENVIRONMENT
    params:
        stage=stage("audit_table"),
    script:
        "../scripts/audit_table.py"
