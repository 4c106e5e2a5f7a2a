"""The fillers and negations of English, which scoring and anonymising both treat apart."""

import re

FILLER = re.compile(r"u+h+m*|u+m+|e+rm+|er|a+h+|eh|h+m+|mm+|m+h+m+|%hes(?:itation)?")
NEGATING_WORDS = frozenset(
    "not no never none nothing nobody nowhere neither nor without nope ain't uh-uh mm-mm".split()
)
