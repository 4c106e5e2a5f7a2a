# Scoring, where wer.scorer is meeteval. MeetEval takes a minute to compile, so it is kept apart.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - pip:
      - chardet==7.8.0
      - defusedxml==0.7.1
      - langcodes==3.5.2
      - meeteval==0.4.3
      - numpy==2.4.6
      - polars[rtcompat]==2.2.0
      - pydantic==2.14.4
      - python-calamine==0.11.0
      - rapidfuzz==4.0.1
      - regex==2026.12.28
      - scipy==1.17.1
      - tqdm==4.70.2
      - whisper-normalizer==0.1.15
