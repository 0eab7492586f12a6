import numpy as np
import pandas as pd

import sdgrank


def test_two_equal_columns_do_not_cancel_each_others_order(tmp_path):
    start, stay = np.random.default_rng(0).integers([500, 30], size=(300, 2)).T
    real = pd.DataFrame({"start": start, "entry": start, "stop": start + stay})
    rules = sdgrank.load_spec(sdgrank.init(tmp_path, real=real).spec).rules
    assert {"entry = start", "stop >= start"} <= set(rules.values())
