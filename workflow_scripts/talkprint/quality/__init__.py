"""Which transcripts are good, judged without a reference."""
