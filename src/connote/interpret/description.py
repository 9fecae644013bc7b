"""What a corpus or a space is, and how it was made."""

from connote.corpus.store import Corpus
from connote.errors import ConnoteError
from connote.interpret.dimensions import sparsity
from connote.io.folders import read_manifest
from connote.io.reading import PathLike, existing
from connote.space.model import Space
from connote.space.opening import load

_MOST_VALUES = 12


def describe(target: Corpus | Space | PathLike) -> dict[str, object]:
    """A corpus's or a space's sizes, settings and inputs."""
    if not isinstance(target, Corpus | Space):
        path = existing(target)
        kind = (read_manifest(path) or {}).get("kind")
        if kind == "study":
            raise ConnoteError(f"{path} is a study's output. Open report.html in it.")
        target = Corpus.open(path) if kind == "corpus" else load(path)
    facts = {key: value for key, value in target.manifest.items() if key not in ("data", "files")}
    if isinstance(target, Corpus):
        return {**facts, "fields": _fields(target)}
    sizes = {"words": len(target), "dims": target.dims, "sparse": target.is_sparse}
    seeds = [run.seed for run in target.runs if run.seed is not None]
    if target.is_sparse:
        facts["sparsity"] = sparsity(target)
    return {"kind": "space", **facts, **sizes, "runs": len(target.runs), "seeds": seeds}


def _fields(corpus: Corpus) -> dict[str, dict[str, int] | int]:
    """For each field, the documents with each value; or, if there are many values, their number."""
    fields: dict[str, dict[str, int] | int] = {}
    for name, column in corpus.documents.drop(columns=["source_id", "source_line"]).items():
        counts = column.explode().dropna().value_counts()
        few = len(counts) <= _MOST_VALUES
        fields[name] = {str(value): int(n) for value, n in counts.items()} if few else len(counts)
    return fields
