"""The job of test_ray.py: parse `in.jsonl` and `in.parquet` in the current folder."""

import os
import signal
from pathlib import Path


def main():
    import ray

    import spacy_rsmm.ray as rsmm

    log = Path("workers.log").absolute()

    class Mortal(rsmm._LineParser):
        """Notes its process, and is killed once, with a batch parsed but not handed on."""

        def __call__(self, table):
            parsed = super().__call__(table)
            with log.open("a") as file:
                print(os.getpid(), file=file)
            if len(log.read_text().split()) == 3:
                os.kill(os.getpid(), signal.SIGKILL)
            return parsed

    class Allergic(rsmm._TableParser):
        """Has a pipeline that fails on one text, which nothing shows to be bad beforehand."""

        def __init__(self, *args):
            super().__init__(*args)
            self.nlp.max_length = 100

    rsmm._LineParser, rsmm._TableParser = Mortal, Allergic
    ray.init(
        address="local",
        num_cpus=2,
        num_gpus=0,
        include_dashboard=False,
        object_store_memory=200 * 2**20,
    )
    try:
        assert {node["NodeManagerAddress"] for node in ray.nodes()} <= {"127.0.0.1", "::1"}
        rsmm.parse_corpus("in.jsonl", "out-jsonl", batch_size=8)
        rsmm.parse_corpus("in.parquet", "out-parquet", text_key="body", batch_size=8)
    finally:
        ray.shutdown()


if __name__ == "__main__":
    main()
