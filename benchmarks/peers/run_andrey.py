"""andrey-core: fci, fci-majority and gfci (CSV)."""

import andrey
import common


def prepare(algorithm, case, alpha):
    options = {"alpha": alpha, "indep_test": "gsq" if case["discrete"] else "fisherz"}
    if algorithm == "fci-majority":
        options["collider_rule"] = "majority"
    if algorithm == "gfci":
        options.update({"score_func": "local_score_BDeu"} if case["discrete"] else {"lambda_value": 2.0})
    search = andrey.gfci if algorithm == "gfci" else andrey.fci

    def report(out):
        return {"edges": common.from_matrix(case["names"], out.structure.to_numpy(), {1: "-", 2: ">", 3: "o"})}

    return lambda: search(case["data"], **options), report


_ = andrey.fci, andrey.gfci  # resolve lazy imports outside the timed call
common.main(prepare, ["fci", "fci-majority", "gfci"])
