"""What a study will do, worked out from its settings and its call list before any job runs."""

from functools import cached_property
from pathlib import Path

from talkprint import attribution
from talkprint.config import AudioSystem, Device, Settings
from talkprint.config.backends import Rule, backend_of
from talkprint.config.language_codes import is_english
from talkprint.corpus import DEMO, FORMATS, listing
from talkprint.corpus.importers.demo import voices
from talkprint.corpus.model import ListedCall
from talkprint.corpus.scope import Needs
from talkprint.formats.file_names import AUDIO_SUFFIXES, files_in
from talkprint.home import OWN_ENVIRONMENT, home
from talkprint.planning import english_only, experiments
from talkprint.planning.code_digest import code_digest
from talkprint.planning.diarization import DiarizationPlan
from talkprint.planning.idiolect import IdiolectPlan
from talkprint.planning.quality import QualityPlan
from talkprint.planning.voices import wants_links
from talkprint.pretrained.networks import environment_for
from talkprint.pretrained.records import ModelSource
from talkprint.storage.files import digest, fingerprint
from talkprint.storage.tables import REFERENCE, SPLITS
from talkprint.text.taggers import tagger_language

CUDA_BUILDS = {"torch": "torch-cuda", "k2": "k2-cuda", "diarization": "diarization-cuda"}
TINY_CALLS, TINY_BYTES = 20, 100_000
MERGED_ENVIRONMENTS = {"speechbrain": "torch"}  # users' own records may still name these


class Plan:
    def __init__(self, settings: Settings, device: Device) -> None:
        self.settings, self.device = settings, device
        files, corpus_format = listing.source_files(settings.corpus), settings.corpus.format
        readers = listing.transcript_modules(files) if corpus_format == "folder" else []
        code = code_digest("corpus.import_corpus", FORMATS[corpus_format], *readers)
        self.corpus_version = digest(fingerprint(files), code)[:16]
        self._source_files = files
        self.calls = listing.list_calls(settings.corpus, self.corpus_version)
        self.obstacles = experiments.obstacles(settings, self.calls)
        self.experiments = experiments.choose(settings.experiments, self.obstacles)
        self.left_out = english_only.left_out(settings)
        self.results = Path("results", settings.study)
        self.cache = settings.cache or home() / "transcripts"
        self.is_demo = corpus_format == DEMO
        self.is_benchmark = settings.trials.protocol == "benchmark"

        self.systems = [name for name, system in settings.systems.items() if not system.is_copy]
        self.backends = {name: backend_of(system) for name, system in settings.systems.items()}
        self.audio_systems = self.made_by("transcribe", "run_command", "upload")
        self.simulated = [name for name, system in settings.systems.items() if system.is_simulated]
        self.voters = experiments.voters(settings)
        has_reference = any(call.has_reference for call in self.calls)
        self.copies = {name: self.reads(name)[0] for name in self.made_by("anonymize")}
        named = (getattr(settings.systems[name], "rewriter_source", None) for name in self.copies)
        self.rewriters: list[ModelSource] = list(filter(None, named))
        self.originals = [REFERENCE, *self.systems] if has_reference else self.systems
        self.transcripts = [*self.originals, *self.copies]
        self.models = {m.slug: m for m in settings.models if self.runs("attribution")}
        self.kinds = {slug: attribution.KINDS[model.kind] for slug, model in self.models.items()}
        self.neural_models = [slug for slug, kind in self.kinds.items() if kind.neural]
        # idiolect scores trials itself: it has no vectors, and so no probes.
        self.embedders = [slug for slug, model in self.models.items() if model.kind != "idiolect"]
        self.has_idiolect = len(self.embedders) < len(self.models)
        recognisers = [*self.audio_systems, *self.made_by("import_transcripts")]
        self.idiolect = IdiolectPlan(settings, self.results, recognisers if has_reference else [])
        self.quality = QualityPlan(settings, self.results, self.calls)
        self.listens = self.runs("quality") and self.quality.listens
        self.diarization = DiarizationPlan(settings.diarization)

    def made_by(self, *rules: Rule) -> list[str]:
        """Return the systems whose transcripts these rules make, rule by rule."""
        return [name for rule in rules for name, b in self.backends.items() if b.rule == rule]

    def reads(self, system: str) -> list[str]:
        """Return the systems that this one is made from."""
        return list(self.backends[system].reads(self.settings.systems[system]))

    def device_of(self, system: str) -> Device:
        return self.backends[system].device(self.device)

    def environment_of(self, system: str) -> str:
        name = self.backends[system].environment.get(self.device_of(system), OWN_ENVIRONMENT)
        return MERGED_ENVIRONMENTS.get(name, name)

    def environment_of_model(self, slug: str) -> str:
        model, kind = self.models[slug], self.kinds[slug]
        if kind.has_network and model.model:
            return environment_for(model.model, self.device, model.revision)
        return kind.environment

    @property
    def aligner_environment(self) -> str:
        return environment_for(self.quality.aligner.id, self.device)

    @property
    def language_model_environment(self) -> str:
        """It runs on the CPU, but a GPU's aligner has brought torch, which spares another."""
        return environment_for(self.quality.language_model.id, self.device)

    def build_of(self, environment: str) -> str:
        """Return the CUDA build if any job needs it. CPU jobs then share it, to spare a second."""
        has_gpu_jobs = environment in self.gpu_environments
        return CUDA_BUILDS.get(environment, environment) if has_gpu_jobs else environment

    @cached_property
    def gpu_environments(self) -> set[str]:
        if self.device == "cpu":
            return set()
        names = {self.environment_of(s) for s in self.systems if self.device_of(s) == "cuda"}
        names |= set(map(self.environment_of_model, self.neural_models))
        names |= {"diarization"} if self.runs_diarizer else set()
        return names | {"torch"} if self.listens or self.rewriters else names

    def has_train_split(self, system: str) -> bool:
        return system == REFERENCE or "train" in (self.settings.systems[system].splits or SPLITS)

    def runs(self, *names: str) -> bool:
        return all(name in self.experiments for name in names)

    @property
    def splits_sides(self) -> bool:
        """This needs no speakers, so by default it runs even where attribution cannot."""
        wanted = self.runs("attribution") or self.settings.experiments is None
        return wanted and self.idiolect.is_listed

    @property
    def scores_der(self) -> bool:
        """DER goes with WER, but an RTTM reference that has no words gives it too."""
        wanted = "wer" in (self.settings.experiments or ["wer"]) or self.runs("wer")
        return wanted and any(call.timed for call in self.calls)

    @property
    def finds_speakers(self) -> bool:
        """Whether any system is not simply given the reference's turns and sides."""
        return bool(self.made_by("import_transcripts", "upload") or self.segment_shards)

    @property
    def needs_every_call(self) -> bool:
        scores_all = self.runs("wer") and self.settings.wer.calls == "all"
        return not self.runs("attribution") or scores_all or bool(self.copies)

    @property
    def needs(self) -> Needs:
        every, settings = self.needs_every_call, self.settings
        trains, reviews = every or self.trains, every or self.runs("quality")
        return Needs(every, trains, reviews, settings.limit_calls, settings.seed)

    @property
    def is_tiny(self) -> bool:
        """Whether the corpus is a few pages of text, so that no light step takes a second."""
        if len(self.calls) > TINY_CALLS or any(call.decodable for call in self.calls):
            return False
        return sum(file.stat().st_size for file in self._source_files if file.exists()) < TINY_BYTES

    @property
    def lacks_references(self) -> bool:
        return not all(call.has_reference for call in self.calls)

    @property
    def has_unreferenced_audio(self) -> bool:
        return any(call.decodable and not call.fully_referenced for call in self.calls)

    @property
    def trains(self) -> bool:
        """Whether anything is fitted on the train split."""
        fits_a_model = len(self.neural_models) < len(self.models)
        return self.runs("probing") or self.runs("quality") or fits_a_model

    @cached_property
    def shards(self) -> dict[str, list[ListedCall]]:
        """Return the calls of each job, by the shard's number as file names spell it."""
        # Planning does not know which calls a pilot draws, so the first ones stand in for them.
        return self._sharded(self.calls[: self.settings.limit_calls])

    def _sharded(self, calls: list[ListedCall]) -> dict[str, list[ListedCall]]:
        size = self.settings.calls_per_job
        firsts = range(0, len(calls), size)
        return {f"{first // size:05}": calls[first : first + size] for first in firsts}

    @property
    def reads_audio(self) -> bool:
        asked = self.settings.segments == "diarize" or self.settings.link_voices is True
        return bool(self.audio_systems or self.checked_by_audio) or self.listens or asked

    @cached_property
    def voice_shards(self) -> dict[str, list[ListedCall]]:
        """Return the calls of each job that embeds voices, if the study proposes its speakers."""
        links = self.reads_audio and wants_links(self.settings, self.calls)
        return self._sharded(self.calls) if links else {}

    @cached_property
    def checked_by_audio(self) -> list[str]:
        """The imported systems whose crosstalk is dropped with the help of the audio."""
        imported = (
            self.made_by("import_transcripts") if any(c.decodable for c in self.calls) else []
        )
        return [name for name in imported if self.settings.systems[name].drops_crosstalk]

    @cached_property
    def may_have_crosstalk(self) -> bool:
        """Whether audio is read, and some call has several channels or files, or may have."""
        return self.reads_audio and any(
            call.unsettled
            or call.needs_command
            or len({(a.path, a.channel) for a in call.audio}) > 1
            for call in self.calls
        )

    @property
    def cancels_crosstalk(self) -> bool:
        return any(self.settings.systems[name].drops_crosstalk for name in self.audio_systems)

    @cached_property
    def segment_shards(self) -> dict[str, list[ListedCall]]:
        """Return the calls of each job that finds turns. A pilot segments all, for the trials."""
        unsettled = self.settings.segments != "auto" or any(call.unsettled for call in self.calls)
        return self._sharded(self.calls) if self.reads_audio and unsettled else {}

    def may_diarize(self, call: ListedCall) -> bool:
        return {"auto": call.mixed, "vad": False, "diarize": call.decodable}[self.settings.segments]

    @cached_property
    def diarized_shards(self) -> dict[str, list[ListedCall]]:
        shards = self.segment_shards.items()
        return {shard: calls for shard, calls in shards if any(map(self.may_diarize, calls))}

    @property
    def runs_diarizer(self) -> bool:
        return bool(self.diarized_shards) and not self.settings.diarization.rttm

    def audio_version(self, shard: str, system: str | None = None) -> str:
        return self.audio_versions[shard] + self._copies_versions.get(system or "", "")

    @cached_property
    def audio_versions(self) -> dict[str, str]:
        if self.settings.limit_calls:
            return dict.fromkeys(self.shards, listing.audio_fingerprint(self.calls))
        return {shard: listing.audio_fingerprint(calls) for shard, calls in self.shards.items()}

    @cached_property
    def audio_folders(self) -> dict[str, Path]:
        folders = {n: getattr(system, "audio", None) for n, system in self.settings.systems.items()}
        return {name: folder for name, folder in folders.items() if folder}

    @cached_property
    def _copies_versions(self) -> dict[str, str]:
        folders = self.audio_folders.items()
        return {name: fingerprint(files_in(folder, AUDIO_SUFFIXES)) for name, folder in folders}

    @cached_property
    def recogniser_sources(self) -> dict[str, ModelSource]:
        return {
            n: ModelSource(
                id=s.model,
                revision=s.revision,
                files=s.downloads,
                named=tuple(s.named_files.items()),
            )
            for n, s in self.settings.systems.items()
            if isinstance(s, AudioSystem)
        }

    @cached_property
    def model_sources(self) -> dict[str, ModelSource]:
        return {
            slug: ModelSource(id=model.model, revision=model.revision)
            for slug, model in self.models.items()
            if model.model
        }

    @cached_property
    def sources(self) -> dict[str, ModelSource]:
        """Return every pretrained model of the study, by its key."""
        sources = [*self.recogniser_sources.values(), *self.model_sources.values()]
        sources += self.rewriters
        if self.listens:
            sources += [self.quality.aligner, self.quality.language_model]
        if self.runs_diarizer:
            sources += self.diarization.sources
        sources += filter(None, [voices.SOURCE if self.is_demo else None, self.tagger_source])
        return {source.key: source for source in sources}

    @property
    def sentence_slug(self) -> str | None:
        """Return the model that compares the meaning of turns: SBERT, or else the first such."""
        slugs = [slug for slug, model in self.models.items() if model.kind == "sentence"]
        return min(slugs, key=lambda slug: slug != "sbert", default=None)

    @property
    def sentence_model(self) -> ModelSource | None:
        return self.model_sources[self.sentence_slug] if self.sentence_slug else None

    @property
    def tagger_source(self) -> ModelSource | None:
        folder = self.settings.tagger_model
        return ModelSource(id=str(folder)) if folder and self.runs("masking") else None

    @property
    def downloads_stanza(self) -> bool:
        settings = self.settings
        return self.runs("masking") and settings.tagger == "stanza" and not settings.tagger_model

    @property
    def tags_entities(self) -> bool:
        settings = self.settings
        return self.runs("wer") and settings.wer.terms == "auto" and is_english(settings.language)

    @property
    def tagger_language(self) -> str:
        return tagger_language(self.settings.language)

    @property
    def tagger_environment(self) -> str:
        return {"spacy": "spacy", "stanza": "torch"}[self.settings.tagger]

    @property
    def scoring_environment(self) -> str:
        return "meeteval" if self.settings.wer.scorer == "meeteval" else OWN_ENVIRONMENT

    @property
    def environments(self) -> list[str]:
        names = set(map(self.environment_of, self.systems))
        names |= set(map(self.environment_of_model, self.models))
        if self.segment_shards or self.rewriters:
            names.add("torch")
        if self.tags_entities or self.copies:
            names.add("spacy")
        if self.runs("masking"):
            names.add(self.tagger_environment)
        if self.runs("wer") or self.runs("masking"):
            names.add(self.scoring_environment)
        if self.listens:
            names |= {self.aligner_environment, self.language_model_environment, "spacy"}
        if self.runs_diarizer:
            names.add("diarization")
        if self.voice_shards:  # the embedding's weights are converted with torch
            names |= {"diarization", "torch"}
        if self.is_demo:
            names.add("piper")
        return sorted(set(map(self.build_of, names - {OWN_ENVIRONMENT})))
