"""Print how many MB a job gains over clips of many lengths, once it is under way."""

import os
from pathlib import Path

import numpy as np
from talkprint.asr import backend_of
from talkprint.asr.backends.transformers import TransformersSystem
from talkprint.pretrained.records import ModelSource
from talkprint.steps import set_up_libraries

set_up_libraries()
system = TransformersSystem(backend="transformers", model="facebook/wav2vec2-base-960h")
folder = Path(os.environ["TALKPRINT_HOME"], "models", ModelSource(id=system.model).key, "files")
system = system.for_model(folder)
recogniser = backend_of(system).load(system, folder, "cpu")
rng, resident = np.random.default_rng(0), []
for length in rng.integers(16_000, 64_000, 150):
    recogniser.decode([rng.normal(size=length).astype(np.float32)])
    pages = int(Path("/proc/self/statm").read_text().split()[1])  # loading would set the peak
    resident.append(pages * os.sysconf("SC_PAGE_SIZE") // 2**20)
print(resident[-1] - resident[30])
