"""Ridge regression through the origin, for a stack of independent problems."""

import numpy as np

from fleetsim.models.arrays import Floats


def ridge_predictions(inputs: Floats, outputs: Floats, queries: Floats, penalty: float) -> Floats:
    """`queries @ w`, for the w with the least `|inputs @ w - outputs|^2 + penalty |w|^2`.

    Each array is indexed by problem, sample and feature or output.
    """
    samples, features = inputs.shape[-2:]
    # The two forms agree. Each solves the smaller system.
    if features <= samples:
        gram = inputs.mT @ inputs + penalty * np.eye(features)
        return queries @ np.linalg.solve(gram, inputs.mT @ outputs)
    gram = inputs @ inputs.mT + penalty * np.eye(samples)
    return queries @ inputs.mT @ np.linalg.solve(gram, outputs)
