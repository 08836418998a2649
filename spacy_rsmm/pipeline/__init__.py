"""The border with spaCy. Every start of spaCy imports the modules that setup.cfg names, so
those import torch, numba and transformers only inside their functions."""
