"""The Python code in the manual runs."""

import pathlib
import re

import numpy
import pytest
import strida

ROOT = pathlib.Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
]
SAMPLES = numpy.arange(12.0).reshape(4, 3) ** 2


def test_the_manual_has_code():
    assert len(BLOCKS) >= 3


@pytest.mark.parametrize("code", BLOCKS)
def test_a_block_runs(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    strida.save("samples.npy", SAMPLES)
    # With no client, Dask computes in this process. The cluster has a test of its own.
    monkeypatch.setattr("dask.distributed.Client", lambda address: None)
    names = {"np": strida}
    exec(code, names)
    printed = capsys.readouterr().out
    assert all(shown in printed for shown in re.findall(r"print\(.*\)  # (.*)", code))
    if "gram" in names:
        numpy.testing.assert_allclose(numpy.asarray(names["gram"]), 3 * numpy.cov(SAMPLES.T))
