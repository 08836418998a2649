"""Search: from the scores of a batch to its best trees."""
