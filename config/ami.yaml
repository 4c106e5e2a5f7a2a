# yaml-language-server: $schema=schema.json
# The AMI Meeting Corpus (CC BY 4.0), text only, with a real recogniser's output for the same turns.
# examples/ami_tables.py makes the two tables, and docs/papers.md describes them.
study: ami
corpus: {format: turns, path: data/ami/reference.csv}
systems:
  asr: {backend: files, path: data/ami/asr.csv}
  noise-25: {backend: simulated, wer: 0.25} # these two bracket the recogniser's error rate
  noise-40: {backend: simulated, wer: 0.4}
models: [pangrams, idiolect]
experiments: [wer, attribution]
