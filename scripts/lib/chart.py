"""An SVG chart of how many times faster Trowel is than each peer, on each back end."""

import itertools
import math
from xml.etree import ElementTree

from saved_run import Run

COLOURS = {"cuda": "#009e73", "openmp": "#0072b2", "serial": "#e69f00"}
SPARE_COLOURS = ("#cc79a7", "#56b4e9", "#d55e00", "#777777")
LABEL_WIDTH, PLOT_WIDTH, MARGIN, TOP, BAR, GAP = 370, 440, 45, 56, 11, 7


def add(parent: ElementTree.Element, tag: str, text: str = "", **attributes: object) -> ElementTree.Element:
    written = {key.replace("_", "-"): str(value) for key, value in attributes.items()}
    element = ElementTree.SubElement(parent, tag, written)
    element.text = text
    return element


def colours_by_title(runs: list[Run]) -> dict[str, str]:
    spare = itertools.cycle(SPARE_COLOURS)
    return {run.title: COLOURS.get(run.title) or next(spare) for run in runs}


def bars_by_label(runs: list[Run]) -> dict[str, list[tuple[Run, float]]]:
    """Back ends run different sizes, so a bar gives the least speed-up over all sizes."""
    bars: dict[str, list[tuple[Run, float]]] = {}
    for run in runs:
        least: dict[str, float] = {}
        for name, speedup in run.speedups().items():
            # `scalar` has one thread, so it is no peer for several.
            if name.is_trowels() or (name.implementation == "scalar" and run.backend != "serial"):
                continue
            label = f"{name.case} vs {name.implementation}"
            least[label] = min(speedup, least.get(label, math.inf))
        for label, speedup in least.items():
            bars.setdefault(label, []).append((run, speedup))
    return dict(sorted(bars.items()))


def chart(runs: list[Run]) -> bytes:
    rows, colours = bars_by_label(runs), colours_by_title(runs)
    octaves = [math.log2(speedup) for bars in rows.values() for _, speedup in bars]
    lowest, highest = math.floor(min([-1, *octaves])), math.ceil(max([1, *octaves]))
    width, height = LABEL_WIDTH + PLOT_WIDTH + MARGIN, TOP + len(octaves) * BAR + len(rows) * GAP

    def x_of(speedup: float) -> int:
        return LABEL_WIDTH + round(PLOT_WIDTH * (math.log2(speedup) - lowest) / (highest - lowest))

    svg = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width} {height}",
                                      "width": str(width), "font-family": "sans-serif", "font-size": "12"})
    add(svg, "rect", width=width, height=height, fill="white")
    add(svg, "text", "The peer's time over Trowel's, at Trowel's worst size", x=8, y=20, font_weight="bold")
    legend = add(svg, "text", x=width - 8, y=20, text_anchor="end")
    for title, colour in colours.items():
        add(legend, "tspan", f"■ {title}", dx=16, fill=colour)
    for octave in range(lowest, highest + 1):
        x = x_of(2**octave)
        add(svg, "line", x1=x, x2=x, y1=TOP - GAP, y2=height, stroke="#dddddd" if octave else "black")
        add(svg, "text", f"{2**octave:g}×", x=x, y=TOP - 2 * GAP, text_anchor="middle")

    y = TOP
    for label, bars in rows.items():
        add(svg, "text", label, x=LABEL_WIDTH - 8, y=y + len(bars) * BAR // 2 + 4, text_anchor="end")
        for run, speedup in bars:
            left, right = sorted((x_of(1), x_of(speedup)))
            add(svg, "rect", x=left, y=y, width=max(1, right - left), height=BAR - 1, fill=colours[run.title])
            add(svg, "text", f"{speedup:.3g}", x=right + 4, y=y + BAR - 2, font_size=10)
            y += BAR
        y += GAP
    ElementTree.indent(svg)
    return bytes(ElementTree.tostring(svg, encoding="utf-8"))
