"""From slider to picture in Chromium: each lab, against a bare slider and plain ``interact``.

python -m tests.benchmarks.latency [02 03 ...]
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import nbformat

from tests.benchmarks.labs import PLAIN_INTERACT
from tests.helpers import browser, course

TARGET = 1.75  # the median lab over the bare slider

# Milliseconds from each key press on the first slider until the frame after the one that paints the new
# picture. Polling for it would force frames, and take processor time from the kernel.
MOVES = """async (box) => {
    const handle = box.querySelector('.noUi-handle'), times = [];
    const frame = () => new Promise(requestAnimationFrame), pause = ms => new Promise(r => setTimeout(r, ms));
    box.scrollIntoView();
    const [out, back] = +handle.ariaValueNow > +handle.ariaValueMin ? ['Left', 'Right'] : ['Right', 'Left'];
    for (const key of [out, out, back, back, out, back]) {
        await pause(300);
        const loaded = new Promise(resolve => box.addEventListener('load', resolve, {capture: true, once: true}));
        const start = performance.now();
        handle.dispatchEvent(new KeyboardEvent('keydown', {key: 'Arrow' + key, bubbles: true}));
        await Promise.race([loaded, pause(3000)]);  // a slider at its end sends nothing
        await frame();  // paints the picture
        await frame();
        times.push(performance.now() - start);
    }
    return times;
}"""

# The least that any lab could take: a slider that swaps ready-made pictures of one pixel.
FLOOR = """
import base64, io, ipywidgets, PIL.Image

def pixel(grey):
    PIL.Image.new("L", (1, 1), grey).save(file := io.BytesIO(), "png")
    return b"data:image/png;base64," + base64.b64encode(file.getvalue())

def bare(pictures):
    slider, image = ipywidgets.IntSlider(5, 0, 10), ipywidgets.Image(value=pictures[5], format="url")
    slider.observe(lambda change: setattr(image, "value", pictures[change.new]), "value")
    return ipywidgets.VBox([slider, image]).add_class("floor")

bare([pixel(grey) for grey in range(11)])
"""


def with_references(name):
    """The notebook with the bare slider and plain ``interact`` at its end."""
    book = course.read(name)
    book.cells += map(nbformat.v4.new_code_cell, (FLOOR, PLAIN_INTERACT))
    return book


def milliseconds(box):
    return round(statistics.median(box.evaluate(MOVES)))


def measure(names):
    """For each lab, the medians of six moves: its own, the bare slider's and ``interact``'s.

    The other two are timed in every notebook, since a machine's speed drifts.
    """
    with tempfile.TemporaryDirectory() as folder, browser.chromium() as chromium:
        home, times = Path(folder), []
        shutil.copytree(course.ROOT / "notebooks", home / "work")
        with browser.serve("lab", home / "work", home=home) as server:
            for name in names:
                nbformat.write(with_references(name), home / "work" / f"{name}.ipynb")
                with browser.run_in_lab(chromium, server, name) as tab:
                    tab.page.locator(".widget-interact img").wait_for()
                    tab.wait_for_labs(browser.lab_count(name))
                    tab.wait_for_formulas()
                    boxes = *map(tab.page.locator, (".widget-interact", ".floor")), *tab.labs
                    plain, floor, *labs = map(milliseconds, boxes)
                print(f"{name:28} plain {plain} ms, bare {floor}, labs", *labs)
                times += [(ours, floor, plain) for ours in labs]
    return times


def against_a_bare_slider(times):
    """The median over the labs."""
    medians = map(statistics.median, zip(*times, strict=True))
    print("medians in ms: labs {}, bare {}, plain {}".format(*medians))
    return statistics.median(ours / floor for ours, floor, _ in times)


if __name__ == "__main__":
    ratio = against_a_bare_slider(measure(course.chosen(sys.argv[1:])))
    print(f"{ratio:.2f} times a bare slider; the target is {TARGET}")
    sys.exit(ratio > TARGET)
