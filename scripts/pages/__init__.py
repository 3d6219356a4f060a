"""The parts of scripts/book."""
