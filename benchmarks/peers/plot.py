"""Draws the figures that come on standard input."""

import json
import sys

import matplotlib.pyplot as plt

results = json.load(sys.stdin)
plt.rcParams.update({"svg.fonttype": "none", "font.size": 9, "axes.spines.top": False, "axes.spines.right": False})
figure, panels = plt.subplots(1, len(results), figsize=(11, 2.2), sharey=True, layout="constrained", squeeze=False)
for panel, (shape, figures) in zip(panels[0], results.items(), strict=True):
    measure, label = ("rate", "cycles a second: more is better") if "jobs" in shape else ("turnaround", "ms a cycle")
    values = [found[measure] if found else 0 for found in figures.values()]
    bars = panel.barh(list(figures), values, color=["#2563eb" if name == "Perdure" else "#b6bcc6" for name in figures])
    panel.bar_label(bars, [f"{value:,.1f}" if value else "failed" for value in values], padding=3)
    panel.set(title=shape, xlabel=label, xlim=(0, 1.25 * max(values)))
panels[0][0].invert_yaxis()
figure.savefig(sys.argv[1], metadata={"Date": None})
