# Models that need no torch: Whisper through CTranslate2, and talkprint.pretrained.networks through
# ONNX Runtime, with the signal libraries that listen beside the aligner.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - pip=26.2.1
  - pip:
      - av==18.1.1
      - ctranslate2==4.9.4
      - desphere[fast]==0.1.1
      - faster-whisper==1.2.1
      - kaldi-native-fbank==1.23.0
      - numpy==2.4.6
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - polars[rtcompat]==2.2.0
      - praat-parselmouth==0.4.7
      - pydantic==2.14.4
      - rapidfuzz==4.0.1
      - soundfile==0.14.0
      - soxr==1.2.0
      - tokenizers==0.23.3
      - tqdm==4.70.2
