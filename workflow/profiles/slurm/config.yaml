# snakemake --profile workflow/profiles/slurm. docs/cluster.md has the measurements behind these.
executor: slurm
jobs: 200
rerun-incomplete: true
rerun-triggers: [mtime, params, input]
latency-wait: 60

# Add your site's slurm_account and slurm_partition here.
default-resources:
  mem_mb: 800
  runtime: 5

set-resources:
  prepare_dataset: {mem_mb: 1000}
  train: {mem_mb: 1500, runtime: 15}
  measure_pairs: {mem_mb: 1500, runtime: 15}
  measure_sets: {mem_mb: 1500, runtime: 15}
  screen_and_train: {mem_mb: 2000, runtime: 30}
  train_stock_models: {mem_mb: 1500, runtime: 15}
  train_stock_groups: {mem_mb: 1500, runtime: 120}
  screen_tables: {mem_mb: 1500}
  screen_groups: {mem_mb: 1500, runtime: 45}
  screen_random_groups: {mem_mb: 1500, runtime: 45}
  simulate_audits: {runtime: 45}
  simulate_designs: {runtime: 45}
  check_intervals: {runtime: 45}
