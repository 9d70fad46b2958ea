AUDIT_CODE = ("reading", "columns", "stats", "auditing")


rule run_cases:
    input:
        files=sorted({path for name in plan.cases.values() for path in case_files(name)}),
        settings=lambda _: plan.settings(
            "cases",
            (*AUDIT_CODE, "research/replication/cases.py"),
            alpha=config["audit"]["alpha"],
            cases={
                name: [config["cases"][name], case_files(name)] for name in plan.cases.values()
            },
        ),
    output:
        cases=f"{RESULTS}/audit/kardis.csv",
        distributions=f"{RESULTS}/audit/distributions.csv",
    log:
        f"{LOGS}/run_cases.log",
    priority: 2
    conda:
        ENVIRONMENT
    script:
        "../scripts/run_cases.py"


rule simulate_kardis:
    input:
        settings=lambda _: plan.settings(
            "simulation",
            ("stats", "research/replication/simulation.py"),
            alpha=config["audit"]["alpha"],
            **config["audit"]["simulation"],
        ),
    output:
        f"{RESULTS}/audit/simulation.csv",
    log:
        f"{LOGS}/simulate_kardis.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/simulate_kardis.py"


rule audit_table:
    """The file's name stays out of `input`, where braces in it would be taken for wildcards."""
    input:
        settings=lambda wildcards: plan.settings(
            f"tables/{wildcards.table}",
            (*AUDIT_CODE, "report", "library"),
            entry={"alpha": config["audit"]["alpha"], **plan.tables[wildcards.table]},
            contents=contents(plan.tables[wildcards.table]["file"]),
        ),
    output:
        findings=f"{RESULTS}/audit/{{table}}/findings.json",
        page=f"{RESULTS}/audit/{{table}}/report.html",
    log:
        f"{LOGS}/audit_table/{{table}}.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_table.py"
