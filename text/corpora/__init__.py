"""Where text comes from: files, the sample, and NLTK corpora."""
