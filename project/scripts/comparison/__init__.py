"""The paper's parser against benepar, trained alike on the Indonesian treebank."""
