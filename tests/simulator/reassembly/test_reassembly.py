import itertools
import json
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unerase import InputError
from unerase.simulator.reassembly import MOST_FRAGMENTS, Link, command, reassemble
from unerase.simulator.reassembly.matching import Graph, beliefs, chains
from unerase.simulator.reassembly.seams import Seams
from unerase.text.corpora.sources import read_documents


def cut(text, size=900):
    return [text[at : at + size] for at in range(0, len(text), size)]


def right_links(fragments, model):
    """Shuffles and reassembles. For each link, whether it is right, and its confidence."""
    places = np.random.default_rng(0).permutation(len(fragments))
    order = reassemble([fragments[place] for place in places], model)
    right = np.diff(places[[link.fragment for link in order]]) == 1
    return right, np.array([link.confidence for link in order[1:]])


def complete_graph(log_odds):
    first, second = np.nonzero(~np.eye(len(log_odds), dtype=bool))
    return Graph(len(log_odds), first, second, log_odds[first, second])


def test_brown_prose_is_put_back_and_confidence_tells_right_from_wrong(model, brown):
    documents = [document.text for document in read_documents(f"{brown}/c")]
    runs = [
        right_links(cut(b"\n".join(documents[at + 6 : at + 15]))[:100], model) for at in range(0, 500, 50)
    ]
    right, confidence = (np.concatenate(parts) for parts in zip(*runs, strict=True))
    assert right.mean() >= 0.92
    assert right[confidence > 0.99].mean() > 0.99 > right[confidence < 0.9].mean()


def test_documents_stay_apart(model, brown):
    documents = [cut(read_documents(f"{brown}/{name}")[0].text) for name in ("ca02", "cj11", "cn03")]
    source = np.repeat(range(3), [len(fragments) for fragments in documents])
    order = reassemble(list(itertools.chain(*documents)), model)
    jumps = [
        link for before, link in itertools.pairwise(order) if source[link.fragment] != source[before.fragment]
    ]
    assert len(jumps) == 2
    assert all(link.confidence < 0.5 for link in jumps)


def test_more_fragments_than_are_read_in_full(model, brown):
    text = b"\n".join(document.text for document in read_documents(f"{brown}/cg")[:35])
    assert right_links(cut(text)[:400], model)[0].mean() > 0.88


def test_hard_wrapped_crlf_text_with_curly_quotes_is_put_back(model, brown):
    text = b"\n".join(document.text for document in read_documents(f"{brown}/cn")[:5]).decode()
    lines = (
        line for paragraph in text.split("\n") for line in textwrap.wrap(paragraph, initial_indent="    ")
    )
    assert right_links(cut("\r\n".join(lines).replace("'", "’").encode()), model)[0].mean() > 0.9


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_line_break_added_to_every_fragment_does_not_hide_the_seams(model, brown, ending):
    text = b"\n".join(document.text for document in read_documents(f"{brown}/ca")[:5])
    assert right_links([fragment + ending for fragment in cut(text)], model)[0].mean() > 0.9


@given(
    st.lists(
        st.binary(max_size=80) | st.sampled_from([b"", b" \n", b"the cat sat on the mat " * 3]), max_size=8
    )
)
def test_no_fragment_is_lost_or_repeated_and_the_given_order_says_nothing(model, fragments):
    order, backwards = reassemble(fragments, model), reassemble(fragments[::-1], model)
    assert sorted(link.fragment for link in order) == list(range(len(fragments)))
    assert all(0 <= link.confidence <= 1 for link in order)
    assert [link.confidence for link in order[:1]] in ([], [0])
    assert [fragments[link.fragment].strip() for link in order] == [
        fragments[~link.fragment].strip() for link in backwards
    ]


def test_sharing_work_between_heads_changes_no_score(model):
    fragments = [b"the government", b"the governor", b"the", b"zzqx jj", b"zzqx jk", b"ment of "]
    seams = Seams(fragments, model.predictor(), depth=16)
    for tail, head in itertools.product(range(len(fragments)), repeat=2):
        gain = np.log(2) * (
            model.cost(fragments[tail])
            + model.cost(fragments[head])
            - model.cost(fragments[tail] + fragments[head])
        )
        found = seams.gains(fragments[tail], np.arange(len(fragments)) >= head)[head]
        assert found == pytest.approx(gain, abs=1e-3) or (found == -14 and gain < -8)


def test_beliefs_are_near_those_of_enumeration():
    log_odds = np.random.default_rng(0).normal(0, 3, (5, 5))
    graph, weight, total = complete_graph(log_odds), np.zeros((5, 5)), 0
    for successors in itertools.product(range(5), repeat=5):
        links = [(first, second) for first, second in enumerate(successors) if first != second]
        if len({second for _, second in links}) == len(links):
            total += (worth := np.exp(sum(log_odds[link] for link in links)))
            for link in links:
                weight[link] += worth
    assert beliefs(graph) == pytest.approx(weight[graph.first, graph.second] / total, abs=0.1)


def test_a_ring_is_not_an_order():
    log_odds = np.full((4, 4), -5.0)
    log_odds[[0, 1, 2, 3, 1], [1, 0, 3, 2, 2]] = 9, 6, 9, 6, 5
    graph = complete_graph(log_odds)
    onward = chains(graph, beliefs(graph))
    assert {first: graph.second[link] for first, link in onward.items()} == {0: 1, 1: 2, 2: 3}


def test_blank_fragments_come_last(model):
    assert reassemble([b"", b"One."], model) == [Link(1, 0), Link(0, 0)]


def test_too_many_fragments_are_refused(model):
    with pytest.raises(InputError, match="20,000"):
        reassemble([b"a"] * (MOST_FRAGMENTS + 1), model)


def test_the_command_prints_only_the_paths_as_given(tmp_path, sample):
    names = ["./z.txt", "é b.txt", "m", "a.txt"]
    for name, text in zip(names, cut(sample), strict=False):
        (tmp_path / name).write_bytes(text)
    arguments = [sys.executable, "-m", "unerase", "reassemble", *sorted(names), "--report", "links.jsonl"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout.splitlines() == names
    assert "of 3 links" in done.stderr
    report = [json.loads(line) for line in (tmp_path / "links.jsonl").read_text().splitlines()]
    assert [entry["path"] for entry in report] == names
    assert report[0]["confidence"] == 0 and min(entry["confidence"] for entry in report[1:]) > 0.5


@pytest.mark.parametrize(
    ("names", "report", "complaint"),
    [
        (["a", "missing"], None, "missing: No such file"),
        (["a", "."], None, "Is a directory"),
        (["a", "./a"], None, "given twice"),
        (["a", "wide"], None, "wide: this is UTF-16"),
        (["a", "big"], None, "big: the fragments may hold"),
        (["a\nb"], None, "line break"),
        (["a"], "a", "overwrite a fragment"),
    ],
)
def test_bad_input_is_named_and_nothing_is_printed(
    tmp_path, monkeypatch, capfd, model, names, report, complaint
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, "LARGEST_TOTAL", 50)
    for name, content in {"a": b"text", "wide": "text".encode("utf-16"), "big": b"x" * 47}.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=complaint):
        command.reassemble_files(names, model, report and tmp_path / report)
    assert capfd.readouterr().out == ""
    assert (tmp_path / "a").read_bytes() == b"text"
