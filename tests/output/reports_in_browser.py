"""Opens each kind of report in headless Chromium. Its argument is the collsim program."""

import json
import math
import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from browser import Browser
from selenium.webdriver import ActionChains

PROGRAM = sys.argv.pop(1)
HOSTILE = "<img src=x onerror=alert(1)><b>&amp;'"
# t = 2 us + m / (1 GB/s)
PINGPONG = "# Benchmarking PingPong\n# #processes = 2\n#bytes #repetitions t[usec] Mbytes/sec\n" + "".join(
    f"{4**power} 100 {2 + 4**power / 1000:.3f} 1\n" for power in range(11)
)
# What each mark of each drawn plot shows on hover, and where it is.
MARKS = """return [...document.querySelectorAll('figure svg')].map((svg) => [...svg.querySelectorAll('path, line')]
    .map((element) => element.__data__).filter((item) => item && item.tooltip)
    .map((item) => [item.tooltip, item.x, item.y]))"""


class Reports(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = Browser(cls.folder)
        cls.addClassCleanup(cls.browser.driver.quit)
        (cls.folder / "pingpong.txt").write_text(PINGPONG)

    def report(self, *words: str) -> dict:
        page = self.folder / "report.html"
        done = subprocess.run(
            [PROGRAM, *words, "--format", "json", "--report", page], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.browser.open(page)
        self.browser.js("document.querySelectorAll('details').forEach((part) => { part.open = true; })")
        self.browser.await_charts()
        self.plots = self.browser.js(MARKS)
        self.text = self.browser.js("return document.body.innerText")
        self.verdict = self.browser.js("return document.querySelector('h1 + .verdict').innerText")
        self.assertEqual(len(self.plots), self.browser.js("return document.querySelectorAll('figure').length"))
        self.assertTrue(self.plots and all(self.plots))
        self.assertEqual(self.browser.console(), [])
        self.assertEqual(
            [url for url in self.browser.requests() if not url.startswith(("data:", "about:", "chrome"))],
            [page.as_uri()],
        )
        self.assertIn(f"collsim {words[0]} ", self.text)
        return json.loads(done.stdout)

    def assert_shown(self, start: str) -> None:
        self.assertTrue(any(tip.startswith(start) for plot in self.plots for tip, _, _ in plot), start)

    def test_run(self) -> None:
        # On `ideal` a ring takes (P - 1)(1 us + m ns): 7 x 2.024 us, and 15 x 66.536 us.
        self.report(
            "run",
            "--platform",
            "ideal",
            "--collective",
            "allgather",
            "--algorithm",
            "ring,bruck",
            "--ranks",
            "8,16",
            "--sizes",
            "1KiB:64KiB",
        )
        self.assert_shown("ring\n1 KiB: 14.2 µs")
        self.assert_shown("ring\n64 KiB: 998 µs")
        self.assert_shown("1 KiB, 8 ranks\nbruck")
        self.assert_shown("adapter of node15")
        for title in (
            "The best algorithm",
            "Scaling of the best algorithm",
            "The critical path",
            "The fabric, coloured by load",
        ):
            self.assertIn(title, self.text)
        self.assertIn("Allgather of 64 KiB per rank on 16 ranks, bruck is fastest: it takes 987.0 us", self.verdict)

    def test_validate(self) -> None:
        self.report(
            "validate", "pingpong.txt", "--platform", "ideal", "--method", "imb", "--library", "mpich", "--ppn", "1"
        )
        self.assert_shown("measured\n1 KiB: 3.02 µs")
        self.assert_shown("simulated\n1 KiB: 2.02 µs")
        self.assert_shown("measured\n1 KiB: 49.4%\n1.5x slower than expected")
        self.assertTrue(self.verdict.startswith("Verdict: "))
        # Both axes are logarithmic: sizes a factor of 4 apart are evenly spaced, and heights follow the logarithm of
        # time.
        measured = [(x, y) for tip, x, y in self.plots[0] if tip.startswith("measured")]
        self.assertAlmostEqual(measured[1][0] - measured[0][0], measured[10][0] - measured[9][0], 3)
        self.assertAlmostEqual(
            (measured[0][1] - measured[5][1]) / (measured[0][1] - measured[10][1]),
            math.log(3.024 / 2.001) / math.log(1050.576 / 2.001),
            3,
        )

    def test_locate(self) -> None:
        hosts = ["a", "b", "c", "d", HOSTILE.replace(" ", "/").replace(";", "")]
        (self.folder / "pairs.csv").write_text(
            "".join(f"{one},{two},1,{3000 if 'b' in (one, two) else 6000}\n" for one in hosts for two in hosts)
        )
        self.report("locate", "pairs.csv")
        self.assertIn("faulty. Node b runs at 50%", self.verdict)
        self.assert_shown("a with b\n50%")
        self.assert_shown("a with c\n100%")
        self.assert_only_text()

    def test_fit_with_hover_and_saving(self) -> None:
        self.report("fit", "pingpong.txt")
        self.assertIn("α = 2 us and β = 1 ns/B", self.verdict)
        point = self.browser.js(
            "return [...document.querySelectorAll('path')]"
            ".find((mark) => mark.__data__?.tooltip?.startsWith('measured\\n1 MiB'))"
        )
        ActionChains(self.browser.driver).move_to_element(point).perform()
        self.assertIn("1 MiB: 1.05 ms", self.browser.js("return document.getElementById('tip').innerText"))
        self.assertIn("time of a call", "".join(ElementTree.parse(self.browser.save_plot("svg")).getroot().itertext()))
        self.assertEqual(self.browser.save_plot("png").read_bytes()[:4], b"\x89PNG")

    def test_calibrate(self) -> None:
        self.report("calibrate", "pingpong.txt", "--method", "imb", "-o", "found.yaml")
        self.assert_shown("measured\n1 MiB: 1.05 ms")
        self.assert_shown("corrected\n1 MiB: 1.0")
        self.assertIn("fitted, not blind", self.verdict)

    def test_sweep(self) -> None:
        (self.folder / "sweep.yaml").write_text(
            "platform: ideal\ncollective: allgather\nalgorithm: ring\nranks: 8\nsizes: [1000, 4000]\n"
            "set: {prices.node: 100}\nsweep:\n  messages.inter_node.latency: [1us, 3us]\n"
        )
        self.report("sweep", "sweep.yaml", "-o", "results")
        self.assert_shown("latency 3us\n28 µs")
        self.assert_shown("latency 1us\n800: 14 µs")
        self.assertIn(
            "choose 'latency 1us'. Against 'latency 3us', it costs the same, and takes 50% less time", self.verdict
        )
        first_page = self.browser.js("return document.querySelector('header').innerText")
        for part in ("How sure:", "Time against cost", "Assumptions:", "collsim sweep sweep.yaml"):
            self.assertIn(part, first_page)

    def assert_only_text(self) -> None:
        self.assertEqual(self.browser.js("return [...document.querySelectorAll('img, b:not(p > b)')].length"), 0)

    def test_a_file_name_stays_text(self) -> None:
        (self.folder / HOSTILE).write_text(PINGPONG)
        self.report("validate", HOSTILE, "--method", "imb", "--library", "mpich")
        self.assertIn(HOSTILE + " against", self.text)
        self.assert_only_text()

    def test_a_host_name_stays_text(self) -> None:
        host = "</script><img/src=x>"
        (self.folder / "topology.conf").write_text(f"SwitchName=leaf Nodes={host},other\n")
        subprocess.run(
            [PROGRAM, "topology", "--import", "topology.conf", "-o", "site.yaml"],
            cwd=self.folder,
            check=True,
            capture_output=True,
        )
        self.report(
            "run", "--platform", "site.yaml", "--set", f"name={HOSTILE}", "--collective", "allgather", "--sizes", "1MiB"
        )
        self.assert_shown("adapter of " + host)
        self.assertIn("Allgather on " + HOSTILE, self.text)
        self.assert_only_text()


unittest.main()
