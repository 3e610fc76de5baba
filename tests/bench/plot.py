"""Draws docs/performance.svg from the table in docs/performance.md: each job that has a time for a peer."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[2] / "docs"
SECONDS = {"µs": 1e-6, "ms": 1e-3, "s": 1}
STYLES = {  # the columns that are drawn; colours that stay apart under colour blindness
    "wire": {"marker": "|", "color": "#555555", "s": 260},
    "peer": {"marker": "s", "color": "#e69f00", "s": 45},
    "gridlens": {"marker": "o", "color": "#0072b2", "s": 45},
}


def seconds_in(cell):
    found = re.search(r"([\d.]+) (µs|ms|s)\b", cell)
    return found and float(found[1]) * SECONDS[found[2]]


def read_groups():
    """Gives each machine's jobs, as names with their times by column. A row in bold names a machine."""
    lines = re.findall(r"^\|(.*)\|$", (DOCS / "performance.md").read_text().split("## Method")[0], re.M)
    header, _, *rows = ([cell.strip() for cell in line.split("|")] for line in lines)
    groups = {}
    for name, *cells in rows:
        if name.startswith("**"):
            jobs = groups.setdefault(name.strip("*"), {})
            continue
        times = {column: seconds_in(cell) for column, cell in zip(header[1:], cells, strict=True)}
        if times["gridlens"] and times["peer"]:
            jobs[name.replace("`", "")] = times
    return {machine: jobs for machine, jobs in groups.items() if jobs}


def draw(axes, machine, jobs):
    for place, times in enumerate(jobs.values()):
        axes.plot([times["gridlens"], times["peer"]], [place] * 2, color="#cccccc", zorder=1)
        ratio = times["peer"] / times["gridlens"]
        corner = (max(times["gridlens"], times["peer"]), place)
        label = f"{ratio:.1f}x faster" if ratio >= 1 else f"{1 / ratio:.1f}x slower"
        axes.annotate(label, corner, (8, -3), textcoords="offset points")
    for column, style in STYLES.items():
        known = [(times[column], place) for place, times in enumerate(jobs.values()) if times[column]]
        axes.scatter([time for time, _ in known], [place for _, place in known], label=column, zorder=2, **style)
    axes.set_title(machine, loc="left", fontweight="bold")
    axes.set_yticks(range(len(jobs)), jobs)
    axes.set_ylim(len(jobs) - 0.4, -0.6)
    axes.set_xscale("log")
    axes.set_xlim(3e-5, 3e2)
    axes.set_xticks([1e-4, 1e-3, 1e-2, 0.1, 1, 10], ["100 µs", "1 ms", "10 ms", "100 ms", "1 s", "10 s"])
    axes.tick_params(which="both", length=0, labelbottom=True)
    axes.grid(axis="x", color="#eeeeee")
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)


def main():
    groups = read_groups()
    heights = [len(jobs) + 1 for jobs in groups.values()]
    plt.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "gridlens"})
    figure, panels = plt.subplots(
        len(groups), figsize=(9, 0.3 * sum(heights) + 0.6), height_ratios=heights, layout="constrained"
    )
    for axes, (machine, jobs) in zip(panels, groups.items(), strict=True):
        draw(axes, machine, jobs)
    panels[0].legend(loc="upper right", frameon=False, reverse=True)
    figure.savefig(DOCS / "performance.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
