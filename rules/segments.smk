# Find the turns, channels and speakers that the corpus does not give.

from talkprint.corpus.listing import audio_fingerprint
from talkprint.planning.diarization import SEGMENTATION
from talkprint.segmentation import diarization, segmenter
from talkprint.segmentation.imported import rttm_files
from talkprint.storage.files import fingerprint

SEGMENT_SHARD = DATA + "/segments/{shard}.parquet"
DIARIZATION_SHARD = DATA + "/segments/diarization/{shard}.parquet"
RTTM = settings.diarization.rttm


def segmenting_minutes(wildcards, attempt):
    speech = sum(call.speech_seconds for call in plan.segment_shards[wildcards.shard]) / 60
    return round((15 + speech / 10) * attempt)


def segmenting_version(wildcards):
    return segmenter.RECIPE, audio_fingerprint(plan.segment_shards[wildcards.shard])


def diarizing_version(wildcards):
    return diarization.RECIPE, audio_fingerprint(plan.segment_shards[wildcards.shard])


def rttm_version(wildcards):
    files = fingerprint(rttm_files(RTTM))
    return code_digest("diarize.import_rttm"), files, diarizing_version(wildcards)


rule diarize:
    input:
        calls=CALLS,
        turns=TURNS,
        segmentation=record_of(SEGMENTATION),
        embedding=VOICE_ENCODER,
    output:
        out=DIARIZATION_SHARD,
    log:
        LOGS + "/diarize/{shard}.log",
    wildcard_constraints:
        shard=one_of([] if RTTM else plan.diarized_shards),
    threads: 2
    resources:
        gpu=GPUS,
        mem_mb=scaled(3000, 20),
        runtime=segmenting_minutes,
    params:
        **step(
            "diarize.main",
            diarizing_version,
            environment="diarization",
            settings=settings.diarization,
            device=plan.device,
            always=settings.segments == "diarize",
            **SHARDING,
        ),
    shell:
        STEP


rule import_rttm:
    input:
        calls=CALLS,
        turns=TURNS,
    output:
        out=DIARIZATION_SHARD,
    log:
        LOGS + "/import_rttm/{shard}.log",
    wildcard_constraints:
        shard=one_of(plan.diarized_shards if RTTM else []),
    params:
        **step(
            "diarize.import_rttm",
            rttm_version,
            rttm=RTTM,
            always=settings.segments == "diarize",
            size=settings.calls_per_job,
        ),
    shell:
        STEP


rule join_diarization:
    input:
        shards=expand(DIARIZATION_SHARD, shard=plan.diarized_shards),
    output:
        out=DIARIZATION,
    log:
        LOGS + "/join_diarization.log",
    params:
        **step("diarize.join"),
    shell:
        STEP


rule segment:
    input:
        diarization=lambda wildcards: (
            DIARIZATION_SHARD if wildcards.shard in plan.diarized_shards else []
        ),
        calls=CALLS,
        turns=TURNS,
    output:
        out=SEGMENT_SHARD,
    log:
        LOGS + "/segment/{shard}.log",
    resources:
        mem_mb=scaled(4000, 20),
        runtime=segmenting_minutes,
    params:
        **step(
            "segment.main",
            segmenting_version,
            environment="torch",
            always=settings.segments == "vad",
            cancel_crosstalk=plan.cancels_crosstalk,
            **SHARDING,
        ),
    shell:
        STEP


rule join_segments:
    input:
        shards=expand(SEGMENT_SHARD, shard=plan.segment_shards),
    output:
        calls=FOUND_CALLS,
        turns=FOUND_TURNS,
    log:
        LOGS + "/join_segments.log",
    params:
        **step("corpus.join_segments"),
    shell:
        STEP
