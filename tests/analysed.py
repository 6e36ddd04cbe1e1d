"""A whole result in memory, by way of the file that `onscene analyze` writes."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from ml.result_file import write_result


def analyse_file(path, model, pipeline, options):
    with TemporaryDirectory() as folder:
        write_result(target := Path(folder, "result.json"), path, model, pipeline, options)
        return json.loads(target.read_bytes())
