"""From slider to picture in Chromium: each lab, and plain ``interact`` in the same browser."""

import shutil
import statistics
import tempfile
from pathlib import Path

import nbformat
from labs import PLAIN_INTERACT

import browser
import course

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


def measure(names):
    """(the milliseconds of plain ``interact``, those of each lab), each the median of six moves."""
    with tempfile.TemporaryDirectory() as folder, browser.chromium() as chromium:
        home = Path(folder)
        shutil.copytree(course.ROOT / "notebooks", home / "work")
        book = course.read(names[0])
        book.cells = [nbformat.v4.new_code_cell(PLAIN_INTERACT)]
        nbformat.write(book, home / "work" / "plain.ipynb")
        with browser.serve("lab", home / "work", home=home) as server:
            times = {}
            for name in names:
                with browser.run_in_lab(chromium, server, name) as tab:
                    tab.wait_for_labs(browser.lab_count(name))
                    tab.page.get_by_text("| Idle").wait_for()
                    for number, lab in enumerate(tab.labs, start=1):
                        times[f"{name}, lab {number}"] = statistics.median(lab.evaluate(MOVES))
            with browser.run_in_lab(chromium, server, "plain") as tab:
                tab.page.locator(".widget-interact img").wait_for()
                return statistics.median(
                    tab.page.locator(".widget-interact").evaluate(MOVES)
                ), times
