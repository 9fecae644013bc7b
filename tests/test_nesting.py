"""JSON and TOML that are nested too deeply are refused, whether or not their parser gives up."""

import json
import shutil

import pytest

import connote
from connote import ConnoteError
from connote.io.nesting import DEEPEST, parse_json

pytestmark = pytest.mark.parametrize("depth", [DEEPEST + 1, 300, 900, 5000])


def lists(depth):
    return "[" * depth + '"x"' + "]" * depth


def objects(depth):
    return '{"a":' * depth + "1" + "}" * depth


def test_the_limit(depth):
    assert parse_json(lists(DEEPEST)) == json.loads(lists(DEEPEST))
    with pytest.raises(ValueError, match="nested more than"):
        parse_json(lists(depth))


@pytest.mark.parametrize("nested", [lists, objects])
def test_a_manifest(tmp_path, topics, depth, nested):
    manifest = shutil.copytree(topics.path, tmp_path / "a.corpus") / "manifest.json"
    manifest.write_text(manifest.read_text().rstrip()[:-1] + f', "parameters": {nested(depth)}}}')
    for opening in (connote.info, connote.Corpus.open, connote.load):
        with pytest.raises(ConnoteError, match=r"a\.corpus"):
            opening(manifest.parent)


@pytest.mark.parametrize("nested", [lists, objects])
@pytest.mark.parametrize("line", ['{"text": %s}', '{"text": "otter", "about": %s}'])
def test_a_document(tmp_path, depth, nested, line):
    (tmp_path / "a.jsonl").write_text(line % nested(depth))
    with pytest.raises(ConnoteError, match=r"a\.jsonl"):
        connote.build_corpus(tmp_path / "a.jsonl")


@pytest.mark.parametrize("dotted", [False, True])
def test_a_study_and_features(tmp_path, depth, dotted):
    value = "{" + "a." * min(depth, 990) + "a = 1}" if dotted else lists(depth)
    (study := tmp_path / "s.toml").write_text(f"version = 1\n[spaces.a]\nfile = {value}\n")
    with pytest.raises(ConnoteError, match=r"s\.toml .*nested more than"):
        connote.plan(study)
    study.write_text("version = 1\n")
    with pytest.raises(ConnoteError, match="nested more than"):
        connote.plan(study, overrides=f"spaces.a.file={value}")
    (features := tmp_path / "f.toml").write_text(f'[size]\nhigh = ["a"]\nlow = {value}\n')
    with pytest.raises(ConnoteError, match=r"f\.toml .*nested more than"):
        connote.project(connote.Space(["a"], [[1]]), items=["a"], features=features)
