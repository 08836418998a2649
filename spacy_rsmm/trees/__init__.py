"""Trees and their files, with neither spaCy nor torch."""
