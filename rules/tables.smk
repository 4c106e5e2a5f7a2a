# The result tables of this study, each with the parts that are joined to make it.

from collections import defaultdict


def result_tables():
    tables = defaultdict(list)

    def add(*names, to=None, **wildcards):
        for name in names:
            for path in parts(name, **wildcards):
                tables[to or name].append(path)

    systems, transcripts, quotes = plan.systems, plan.transcripts, settings.report.quotes
    corpus = settings.corpus
    if corpus.format in ("fisher", "folder") or corpus.exclude or corpus.corrections:
        add("repairs")
    add("speed", system=plan.audio_systems)
    add("imported", system=plan.made_by("import_transcripts"))
    add("crosstalk_in_audio", to="crosstalk", shard=plan.shards if plan.may_have_crosstalk else [])
    add("crosstalk_in_words", to="crosstalk", system=plan.made_by("import_transcripts"))
    if plan.voice_shards:
        add("proposed_speakers")
    if quotes:
        add("example")

    if plan.runs("wer"):
        add("wer", "wer_by_call", system=systems, view=PLAIN)
        add("ranking")
        add("wer_breakdown", "formatting", "groups", system=systems)
        add("errors", "worst_turns", system=systems if quotes else [])
    if plan.runs("wer") and settings.wer.terms != "none":
        add("term_classes", system=systems)
        add("terms", "term_errors", system=systems if quotes else [])
    if plan.scores_der:
        add("der", system=systems)
    if plan.finds_speakers and (plan.scores_der or plan.runs("wer")):
        add("speakers_by_call", "speaker_timelines", system=systems)
        add("speaker_errors", system=systems if plan.runs("wer") else [])
    if plan.runs("consensus"):
        add("consensus")
        if quotes:
            add("disagreements")
        if quotes and plan.lacks_references:
            add("passages")
        if corpus.corrections and plan.lacks_references:
            add("corrected_wer")
    if plan.runs("masking", "wer") and REFERENCE in transcripts:
        add("wer", "wer_by_call", system=systems, view=[MASK_CONTENT, MASK_STYLE])
    if plan.runs("masking"):
        add("content_share", system=transcripts)
    if plan.runs("floors"):
        add("floors")

    if plan.runs("attribution"):
        add("pilot_trials" if settings.limit_calls else "trials", to="trials")
        add("attribution", "attribution_summary")
        add("overlap", "length", system=transcripts)
        add("truncation", system=transcripts, model=plan.neural_models)
        if len(transcripts) * len(plan.models) > 1:
            add("significance")
        if plan.runs("wer") and plan.simulated:
            add("control")
    if plan.runs("probing"):
        add("probing", "probe_topic", system=transcripts, model=plan.embedders)
    if plan.runs("generalization"):
        add("probing_across", to="probing", model=plan.embedders)
        add("generalization", model=plan.embedders)
    if plan.has_idiolect:
        add("calibration", "lr_curves", "auc_by_words", system=transcripts)
        add("linkage", "exposed_speakers")
        for table in ("probing", "generalization") if plan.runs("generalization") else ():
            add("idiolect_across", to=table, system=transcripts)
    if plan.splits_sides:
        add("split_sides", system=transcripts)

    add("copy_spans", "copy_usefulness", system=plan.copies)
    attacked = list(dict.fromkeys([*plan.copies.values(), *plan.copies]))
    if plan.has_idiolect:
        add("idiolect_risk", to="copy_risk", system=attacked)
        add("idiolect_exposed", to="copy_exposed", system=attacked)
        add("copy_habits", system=attacked if quotes else [])
    add("copy_risk", "copy_exposed", system=attacked, model=plan.embedders)

    recognisers = plan.quality.systems if plan.listens else []
    estimated = [] if plan.quality.on_stand_in else recognisers  # by their features of the audio
    add("quality_cost", system=recognisers)
    add("estimated_wer", system=estimated)
    if plan.has_unreferenced_audio:
        add("review", system=estimated)
    if plan.has_idiolect:
        add("screening", system=recognisers)
    if plan.quality.fits:
        transferred = list(filter(plan.quality.heterogeneous, recognisers))
        add("quality_homogeneous", to="quality", system=recognisers)
        add("quality_heterogeneous", to="quality", system=transferred)
        add("quality_features", "review_curve", system=recognisers)
    if plan.runs("quality") and plan.quality.reads_text:
        add("estimated_wer_from_text", to="estimated_wer")
        if REFERENCE in transcripts:
            add("quality_from_text", to="quality")
        if not estimated and not all(call.fully_referenced for call in plan.calls):
            add("review_from_text", to="review")
    return dict(tables)


TABLES = result_tables()
