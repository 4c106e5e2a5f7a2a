# Models that run through torch, Silero VAD, and the signal libraries that listen beside the aligner.
# It can also run talkprint.pretrained.networks, for a model that planning does not know by name.
# torch comes from conda-forge, as PyPI's wheel brings gigabytes of CUDA libraries. It is pinned for
# pip as well, so that no other library replaces it. SpeechBrain needs torchaudio, which must match.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - numpy=2.4.6
  - pytorch=2.10.0=cpu*
  - torchaudio=2.10.0=cpu*
  - pip:
      - av==18.1.1
      - desphere[fast]==0.1.1
      - filelock==4.7.0
      - kaldi-native-fbank==1.23.0
      - numpy==2.4.6
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - polars[rtcompat]==2.2.0
      - praat-parselmouth==0.4.7
      - pydantic==2.14.4
      - rapidfuzz==4.0.1
      - sentence-transformers==6.3.0
      - silero-vad==6.3
      - soundfile==0.14.0
      - soxr==1.2.0
      - speechbrain==1.1.2
      - stanza==1.15.1
      - tenacity==9.2.1
      - torch==2.10.0
      - torchaudio==2.10.0
      - tqdm==4.70.2
      - transformers==5.27.1
