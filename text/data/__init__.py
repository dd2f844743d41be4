"""The default model and the model-written sample text."""

from pathlib import Path

DEFAULT_MODEL = Path(__file__).with_name("default.model")
SAMPLE_TEXT = Path(__file__).with_name("sample.txt")
