# Propose which sides are one person, from their voices. No other stage reads the proposal.

from talkprint.corpus.listing import audio_fingerprint
from talkprint.segmentation.voices import embedding as voice_embedding

VOICES = DATA + "/voices/{shard}.parquet"


def voices_version(wildcards):
    return voice_embedding.RECIPE, audio_fingerprint(plan.voice_shards[wildcards.shard])


rule embed_voices:
    input:
        calls=CHANNELS,
        turns=SEGMENTS,
        model=RESEMBLYZER,
    output:
        out=VOICES,
    log:
        LOGS + "/embed_voices/{shard}.log",
    resources:
        mem_mb=scaled(2000, 20),
        runtime=lambda wildcards, attempt: (15 + settings.calls_per_job // 4) * attempt,
    params:
        **step("voices.embed", voices_version, environment="diarization", **SHARDING),
    shell:
        STEP


rule propose_speakers:
    input:
        shards=expand(VOICES, shard=plan.voice_shards),
        calls=CALLS,
        turns=TURNS,
        segments=if_segmented(SEGMENTS),
        transcript=if_segmented(expand(TRANSCRIPT, system=plan.audio_systems[:1])),
    output:
        out=part("proposed_speakers"),
    log:
        LOGS + "/propose_speakers.log",
    resources:
        mem_mb=scaled(2000, 20),
    params:
        **step("voices.propose"),
    shell:
        STEP
