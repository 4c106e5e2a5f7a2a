# A rule for each kind of backend, then the joins. A backend's record names its rule.

from talkprint.corpus.listing import transcript_modules
from talkprint.storage.files import fingerprint

ON_DEVICE = [name for name in plan.made_by("transcribe") if plan.device_of(name) == plan.device]


def system_settings(wildcards):
    return settings.systems[wildcards.system].without_price()


def transcript_version(wildcards):
    """Decoding follows the backend's recipe and not its code, so that an edit costs no GPU days."""
    system, shard = wildcards.system, wildcards.shard
    audio = plan.audio_version(shard, system) if system in plan.audio_systems else None
    return plan.backends[system].recipe, audio, fingerprint(settings.systems[system].input_files())


def import_version(wildcards):
    files = system_settings(wildcards).input_files()
    code = code_digest("transcripts.import_transcripts", *transcript_modules(files))
    heard = plan.shards if wildcards.system in plan.checked_by_audio else []
    return code, fingerprint(files), *map(plan.audio_version, heard)


def import_minutes(wildcards, attempt):
    heard = plan.calls if wildcards.system in plan.checked_by_audio else []
    return (60 + len(heard) // 20) * attempt


def recogniser_model(wildcards):
    backend = plan.backends[wildcards.system]
    kind = "ctranslate2" if backend.converted else "speechbrain" if backend.prepared else "model"
    return record_of(plan.recogniser_sources[wildcards.system], kind)


def aligner_pass(wildcards):
    """A system that is also the aligner waits for its pass, and then finds its calls cached."""
    return ACOUSTICS if plan.listens and plan.quality.is_aligner[wildcards.system] else []


def source_transcripts(wildcards):
    return expand(TRANSCRIPT, system=plan.reads(wildcards.system))


localrules:
    upload,


rule transcribe:
    input:
        aligner_pass,
        calls=CHANNELS,
        turns=SEGMENTS,
        scope=SCOPE,
        model=recogniser_model,
    output:
        out=SHARD,
    log:
        LOGS + "/transcribe/{system}/{shard}.log",
    wildcard_constraints:
        system=one_of(ON_DEVICE),
    priority: 2
    threads: 4
    resources:
        gpu=GPUS,
        mem_mb=scaled(8000, 20),
        runtime=decoding_minutes,
    params:
        **step(
            "transcribe.main",
            transcript_version,
            environment=lambda wildcards: plan.environment_of(wildcards.system),
            settings=system_settings,
            device=lambda wildcards: plan.device_of(wildcards.system),
            **SHARDING,
        ),
    shell:
        STEP_KEEPING_MEMORY


# A rule of its own, so that a cluster's profile does not send it to a GPU that it cannot use.
use rule transcribe as transcribe_on_cpu with:
    wildcard_constraints:
        system=one_of(name for name in plan.made_by("transcribe") if name not in ON_DEVICE),
    resources:
        gpu=0,
        mem_mb=scaled(8000, 20),
        runtime=decoding_minutes,


rule run_command:
    input:
        calls=CHANNELS,
        turns=SEGMENTS,
        scope=SCOPE,
    output:
        out=SHARD,
    log:
        LOGS + "/run_command/{system}/{shard}.log",
    wildcard_constraints:
        system=one_of(plan.made_by("run_command")),
    priority: 2
    threads: 4
    resources:
        gpu=GPUS,
        mem_mb=scaled(8000, 20),
        runtime=decoding_minutes,
    params:
        **step(
            "transcribe.main",
            transcript_version,
            settings=system_settings,
            device=plan.device,
            **SHARDING,
        ),
    shell:
        STEP


rule upload:
    input:
        calls=CHANNELS,
        turns=SEGMENTS,
        scope=SCOPE,
    output:
        out=SHARD,
    log:
        LOGS + "/upload/{system}/{shard}.log",
    wildcard_constraints:
        system=one_of(plan.made_by("upload")),
    priority: 2
    resources:
        uploads=1,
    params:
        **step("transcribe.main", transcript_version, settings=system_settings, **SHARDING),
    shell:
        STEP


rule derive:
    input:
        calls=CALLS,
        turns=lambda wildcards: source_transcripts(wildcards)[0],
        sources=source_transcripts,
        scope=SCOPE,
    output:
        out=SHARD,
    log:
        LOGS + "/derive/{system}/{shard}.log",
    wildcard_constraints:
        system=one_of(plan.made_by("derive")),
    params:
        **step(
            "transcribe.main",
            transcript_version,
            environment=lambda wildcards: plan.environment_of(wildcards.system),
            settings=system_settings,
            **SHARDING,
        ),
    shell:
        STEP


rule import_transcripts:
    input:
        calls=CALLS,
        turns=TURNS,
        scope=SCOPE,
        channels=lambda wildcards: CHANNELS if wildcards.system in plan.checked_by_audio else [],
    output:
        transcript=TRANSCRIPT,
        counts=part("imported", "system"),
        crosstalk=part("crosstalk_in_words", "system"),
    log:
        LOGS + "/import_transcripts/{system}.log",
    wildcard_constraints:
        system=one_of(plan.made_by("import_transcripts")),
    resources:
        mem_mb=scaled(2000, 100),
        runtime=import_minutes,
    params:
        **step(
            "transcripts.import_transcripts",
            import_version,
            settings=system_settings,
            exclude=settings.corpus.exclude,
            cache=plan.cache,
            language=settings.language,
        ),
    shell:
        STEP


rule gather:
    input:
        shards=expand(SHARD, shard=plan.shards, allow_missing=True),
        pilot=SCOPE if settings.limit_calls else [],
        reference=lambda wildcards: (
            if_segmented(TURNS) if wildcards.system in plan.audio_systems else []
        ),
    output:
        transcript=TRANSCRIPT,
        speed=part("speed", "system"),
    log:
        LOGS + "/gather/{system}.log",
    wildcard_constraints:
        system=one_of(plan.audio_systems + plan.made_by("derive")),
    params:
        **step(
            "transcripts.gather",
            splits=lambda wildcards: system_settings(wildcards).splits,
            language=settings.language,
        ),
    shell:
        STEP


rule pick_example:
    input:
        transcripts=expand(TRANSCRIPT, system=plan.originals),
    output:
        out=part("example"),
    log:
        LOGS + "/pick_example.log",
    params:
        **step("transcripts.pick_example"),
    shell:
        STEP


rule export:
    input:
        transcript=TRANSCRIPT,
        scope=SCOPE,
        reference=TURNS if REFERENCE in plan.transcripts else [],
        diarization=diarization_of,
    output:
        RESULTS + "/exports/{system}.seglst.json",
        RESULTS + "/exports/as-written/{system}.seglst.json",
        as_scored=EXPORT,
        as_written=RESULTS + "/exports/as-written/{system}.stm",
        by_call=directory(CALL_EXPORTS),
        rttm=RTTM_EXPORT,
    log:
        LOGS + "/export/{system}.log",
    params:
        **step(
            "transcripts.export_transcript",
            formats=settings.exports,
            normalizer=settings.wer.normalizer,
            language=settings.language,
        ),
    shell:
        STEP
