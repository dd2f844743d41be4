from collections import Counter

import pytest

from unerase.text.corpora import nltk_corpora, thesis
from unerase.text.corpora.sources import read_documents, read_text
from unerase.text.errors import InputError


def test_a_missing_or_empty_file_is_named(tmp_path):
    (tmp_path / "empty.txt").touch()
    for name in ("empty.txt", "absent.txt"):
        with pytest.raises(InputError, match=name):
            read_text(name, tmp_path)


def test_a_folder_gives_its_visible_files(tmp_path):
    for name in ("b.txt", "a.txt", ".hidden"):
        (tmp_path / name).write_text(name)
    assert [document.text for document in read_documents(str(tmp_path))] == [b"a.txt", b"b.txt"]


def test_a_misspelt_corpus_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean 'brown'"):
        read_text("nltk:brwn")


def test_offline_the_error_says_how_to_get_a_corpus(monkeypatch):
    asked = []
    monkeypatch.setattr(nltk_corpora, "_loads", lambda corpus: False)
    monkeypatch.setattr("nltk.downloader.Downloader.download", lambda self, name, quiet: asked.append(name))
    with pytest.raises(InputError, match=r"nltk\.downloader -d FOLDER genesis.*NLTK_DATA"):
        read_text("nltk:genesis")
    assert asked == ["genesis"]


def test_brown_folds_to_the_tags_of_table_2_1(brown):
    tags = Counter(
        nltk_corpora.fold_brown_tag(tag) for _, tag in nltk_corpora.open_corpus("brown").tagged_words()
    )
    assert [tags[tag] for tag in ("P", "CNJ", "ADV", "VN")] == [122591, 60326, 43934, 29932]


def test_the_thesis_has_its_sentences(brown):
    """Of the 16,303 that qualify (the thesis counts 16,302), 54 are a lone `.` or `?`: nothing to store."""
    lone_marks = sum(set(sentence) <= {".", "?"} for sentence in nltk_corpora.open_corpus("brown").sents())
    assert (len(thesis.thesis_sentences("thesis")), lone_marks) == (16303 - 54, 54)


def test_the_held_out_model_has_not_seen_its_sentences(brown):
    known = thesis.thesis_model("thesis-held-out").lexicon.numbers
    sentences = thesis.thesis_sentences("thesis-held-out")
    with_new_word = sum(any(word not in known for word in sentence.split()) for sentence in sentences)
    assert 0.2 < with_new_word / len(sentences) < 0.4
