"""How often do 90% intervals hold unseen rows? Usage: coverage.py slump|concrete [KEY=VALUE ...]

Each of 20 splits runs a whole study on a random 80% of the rows, and predicts the rest.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from repro import load_model

DATASETS = Path(__file__).resolve().parents[1] / "datasets"
NOT_INPUTS = ["No", "SLUMP(cm)", "FLOW(cm)"]
SPLITS = 20

name, *keys = sys.argv[1:]
table = pd.read_csv(DATASETS / f"{name}.csv").drop(columns=NOT_INPUTS, errors="ignore")
target, found = table.columns[-1], []
for split in range(SPLITS):
    unseen = table.sample(frac=0.2, random_state=split)
    with tempfile.TemporaryDirectory() as folder:
        known, run = Path(folder, "known.csv"), Path(folder, "run")
        table.drop(unseen.index).to_csv(known, index=False)
        words = [f"dataset.path={known}", f"dataset.target={target}", f"out={run}", "analyses=[]"]
        subprocess.run(
            [sys.executable, "-m", "repro", "run", *words, *keys],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        model = load_model(run)
    back = model.predict(unseen)
    covered = unseen[target].between(back["lower"], back["upper"]).mean()
    rmse = np.sqrt(np.mean((unseen[target] - back["predicted"]) ** 2))
    found.append((covered, rmse, model.margin()))
    print(f"split {split}: {model.name}, coverage {covered:.1%}, RMSE {rmse:.3g}", flush=True)
print("Mean coverage {:.1%}, RMSE {:.3g}, half-width {:.3g}".format(*np.mean(found, axis=0)))
