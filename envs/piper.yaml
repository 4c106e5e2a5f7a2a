# The voices of the demo.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - pip:
      - numpy==2.4.6
      - onnxruntime==1.32.0
      - piper-tts==1.8.0
      - polars[rtcompat]==2.2.0
      - pydantic==2.14.4
      - soundfile==0.14.0
      - soxr==1.2.0
      - tqdm==4.70.2
