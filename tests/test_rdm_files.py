"""RDMs that are written for rsatoolbox, as rsatoolbox reads them."""

import numpy as np
import pytest

from connote.judgments.readers.rdm_files import rdm_file


@pytest.mark.parametrize("count", [3, 4200])
def test_rsatoolbox_reads_the_items_their_categories_and_the_measure(tmp_path, count):
    rsatoolbox = pytest.importorskip("rsatoolbox")
    ids, groups = [f"bär{i}" for i in range(count)], [f"group {i % 2}" for i in range(count)]
    distances = np.arange(count * (count - 1) // 2, dtype=np.float32)[None]
    content = rdm_file(ids, distances, "a", descriptors={"category": groups}, measure="predicted")
    (tmp_path / "a.h5").write_bytes(content)
    read = rsatoolbox.rdm.load_rdm(str(tmp_path / "a.h5"))
    assert list(read.pattern_descriptors["item"]) == ids
    assert list(read.pattern_descriptors["category"]) == groups
    assert read.dissimilarity_measure == "predicted"
    np.testing.assert_array_equal(read.dissimilarities, distances)
