"""scikit-learn's radius search on the states that bench_neighbours wrote. Prints one JSON object.

Like build_and_count_seconds there, a pass builds a tree for each class and counts every query's
neighbours in both, on one thread. The best kind of tree and leaf size is reported.
"""

import argparse
import json
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import sklearn
from sklearn.neighbors import BallTree, KDTree

TREES = {"kd_tree": KDTree, "ball_tree": BallTree}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("states", type=Path)
    data = json.loads(parser.parse_args().states.read_text())
    falls, others, queries = (
        np.array(data[key]) * np.array(data["weights"]) for key in ("falls", "others", "queries")
    )

    def count(kind: str, leaf_size: int) -> int:
        trees = (TREES[kind](states, leaf_size, metric="manhattan") for states in (falls, others))
        return sum(int(tree.query_radius(queries, 1, count_only=True).sum()) for tree in trees)

    seconds, kind, leaf_size = min(
        (min(timeit.repeat(partial(count, kind, leaf_size), number=1, repeat=3)), kind, leaf_size)
        for kind in TREES
        for leaf_size in (5, 10, 20, 40, 80)
    )
    result = {
        "scikit_learn": sklearn.__version__,
        "tree": kind,
        "leaf_size": leaf_size,
        "neighbours": count(kind, leaf_size),
        "build_and_count_seconds": seconds,
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
