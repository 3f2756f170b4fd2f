"""The tables on which accuracy is measured: the seven families of workloads.py, and nine that break assumptions."""

import numpy as np
import workloads

TUNING_SEEDS = range(1, 101)
REPORT_SEEDS = range(101, 131)
LINEAR = list(workloads.LINEAR)
CATEGORICAL = ["child", "alarm"]
BROKEN = ["skewed", "heavy-tailed", "monotone", "nonlinear", "mixed", "missing", "100-rows", "scale-free", "factor"]

TRANSFORMS = [np.exp, lambda x: x**3, lambda x: np.tanh(1.5 * x), lambda x: -np.exp(-x / 2), lambda x: x]
EFFECTS = [
    lambda x: 2 * np.tanh(x),
    lambda x: 2 * np.abs(x),
    lambda x: 2 * np.sin(1.5 * x),
    lambda x: np.maximum(2 * x, 0),
]


def case(family, seed):
    """(graph, samples). Columns of whole numbers are categories. The broken families vary `sparse` in one way each."""
    if family in workloads.FAMILIES:
        return workloads.accuracy_case(family, seed)
    rng = np.random.default_rng([seed, 4])
    graph = workloads.random_dag(20, 3, seed, "sf" if family == "scale-free" else "er", latents=2)
    if family == "factor":  # one more hidden variable, with eight effects
        graph["latent"].append("Factor")
        graph["edges"] += [["Factor", graph["observed"][v]] for v in rng.choice(20, 8, replace=False)]
    if family in ("skewed", "heavy-tailed", "nonlinear", "mixed"):
        return graph, simulated(graph, family, rng)
    data = workloads.gaussian(graph, 100 if family == "100-rows" else 1000, seed)
    if family == "monotone":
        data = np.column_stack([TRANSFORMS[rng.integers(len(TRANSFORMS))](column) for column in data.T])
    if family == "missing":
        data[rng.random(data.shape) < 0.1] = np.nan
    return graph, data


def simulated(graph, family, rng, rows=1000):
    noises = {"skewed": lambda n: rng.exponential(size=n), "heavy-tailed": lambda n: rng.standard_t(3, n) / 3**0.5}
    noise = noises.get(family, rng.standard_normal)
    shown, acting = {}, {}
    for v, parents in workloads.families(graph):
        x = noise(rows)
        for parent in parents:
            cause = acting[parent]
            if family == "nonlinear":
                cause = EFFECTS[rng.integers(len(EFFECTS))]((cause - cause.mean()) / cause.std())
            x = x + rng.uniform(0.3, 0.9) * rng.choice([-1, 1]) * cause
        shown[v] = acting[v] = x
        if family == "mixed" and rng.random() < 0.5:  # two to four levels, in no order; the level is what acts
            levels = rng.integers(2, 5)
            level = np.digitize(x, np.quantile(x, np.arange(1, levels) / levels))
            shown[v] = rng.permutation(levels)[level]
            acting[v] = 1.5 * rng.permutation(np.linspace(-1, 1, levels))[level]
    return np.column_stack([shown[v] for v in graph["observed"]])


def for_peers(data):
    """The peers' runners refuse missing cells, so they get the table both ways: rows dropped, and means filled in."""
    missing = np.isnan(data)
    if not missing.any():
        return {"": data}
    return {
        " (rows dropped)": data[~missing.any(1)],
        " (means filled in)": np.where(missing, np.nanmean(data, 0), data),
    }
