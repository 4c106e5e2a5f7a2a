"""idiolect: an attribution model made for speech, fitted on the user's own train speakers."""

NAME = "idiolect"
MIN_WORDS = 25  # a shorter text gets no likelihood ratio
NOTABLE_TRUST = 0.9  # the user is told if a log ratio is shrunk to less than this share
OTHER_CALLS, OWN_ORIGINAL = "other-calls", "own-original"  # what a side is searched for among
WARNING = (
    "As the authors of the attribution paper warn, such methods are not fit for forensic or other "
    "high-stakes decisions."
)
