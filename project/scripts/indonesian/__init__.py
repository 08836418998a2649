"""The model behind the Indonesian tokenizer, and its scores."""
