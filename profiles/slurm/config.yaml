# All that is particular to a site. Edit the lines marked SITE; see docs/cluster.md.
executor: slurm
jobs: 100 # SITE: the most jobs in the queue at once
retries: 2 # each retry asks for more memory and time
keep-going: true
latency-wait: 60
local-cores: 2

config:
  - device=cuda

resources:
  runtime: 1440 # SITE: the wall-time limit in minutes. No job asks for more, even on a retry.

default-resources:
  slurm_partition: cpu # SITE
  # slurm_account: my-project # SITE
  # qos: normal # SITE
  # Over twice the memory and five times the time that jobs took at Fisher's size; see docs/speed.md.
  mem_mb: (2000 + 25 * input.size_mb) * attempt
  runtime: (15 + 0.5 * input.size_mb) * attempt

set-resources:
  transcribe: &gpu-job
    slurm_partition: gpu # SITE
    gpu: 1
    # slurm_account: my-gpu-project # SITE
    # qos: gpu # SITE
  run_command: *gpu-job
  diarize: *gpu-job
  embed: *gpu-job
  listen: *gpu-job
  rewrite_copy: *gpu-job
