"""Indonesian words and sentences, as the treebank ICON has them."""
