"""The torch modules that turn words into scores, and their weight files."""
