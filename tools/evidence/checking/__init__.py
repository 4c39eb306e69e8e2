"""The parts of `is_supported`: reading a sentence, finding its details, and holding them against a source."""
