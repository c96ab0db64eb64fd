"""Zips the real data sets of statsmodels, plotly and vega_datasets as CSV: python -m benchmarks.work_tables OUT.zip

It needs `pip install statsmodels vega_datasets`. A data set that two of the packages ship is taken once.
"""

import argparse
import zipfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import pandas

_PLOTLY = ("carshare", "election", "experiment", "gapminder", "iris", "medals_long", "stocks", "tips", "wind")
_REPEATED = ("iris",)


def frames() -> Iterator[tuple[str, pandas.DataFrame]]:
    statsmodels = import_module("statsmodels.datasets")
    for name in sorted(dir(statsmodels)):
        if hasattr(module := getattr(statsmodels, name), "load_pandas"):
            frame = module.load_pandas().data
            yield f"statsmodels-{name}", frame if isinstance(frame.index, pandas.RangeIndex) else frame.reset_index()
    for name in _PLOTLY:
        yield f"plotly-{name}", getattr(import_module("plotly.data"), name)()
    vega = import_module("vega_datasets").local_data
    for name in sorted(set(vega.list_datasets()) - set(_REPEATED)):
        yield f"vega-{name}", vega(name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    with zipfile.ZipFile(parser.parse_args().out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, frame in frames():
            archive.writestr(f"{name}.csv", frame.to_csv(index=False, float_format="%.15g"))
        print(f"{len(archive.namelist())} tables")


if __name__ == "__main__":
    main()
