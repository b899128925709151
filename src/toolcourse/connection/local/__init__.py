"""The provider `local`: a model file, and the one process that runs it for all of a user's kernels."""
