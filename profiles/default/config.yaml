# Snakemake reads this on every run, so that plain `snakemake` behaves as `talkprint run` does.
logger: talkprint
show-failed-logs: true
rerun-incomplete: true
keep-going: true
# Snakemake's lock outlives a killed run. talkprint takes one for each study that does not.
nolock: true
# The few rules with `run:` are too small to be worth a second Snakemake.
force-use-threads: true
# Any order will do; the default scheduler solves an integer program before each job.
scheduler: greedy
