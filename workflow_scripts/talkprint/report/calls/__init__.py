"""The pages beside the report, on which calls are read, heard, searched and corrected."""

FOLDER, PAGE = "calls", "index.html"
TEXT_FOLDER, AUDIO_FOLDER = "text", "audio"
CALLS_PER_SHARD = 200
QUEUED_TABLES = ("review", "disagreements", "passages")  # those that offer passages for review
