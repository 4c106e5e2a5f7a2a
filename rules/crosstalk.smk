# List the crosstalk in the audio. Segmenting and decoding find it themselves, through one cache.


rule find_crosstalk:
    input:
        calls=CHANNELS,
        corpus_calls=CALLS,
        turns=SEGMENTS,
        scope=SCOPE,
    output:
        out=part("crosstalk_in_audio", "shard"),
    log:
        LOGS + "/find_crosstalk/{shard}.log",
    resources:
        mem_mb=scaled(2000, 20),
        runtime=lambda wildcards, attempt: (15 + len(plan.shards[wildcards.shard]) // 5) * attempt,
    params:
        **step(
            "crosstalk.main",
            lambda wildcards: (code_digest("crosstalk.main"), plan.audio_version(wildcards.shard)),
            **SHARDING,
        ),
    shell:
        STEP
