import math
import os
import shlex
import shutil
import subprocess

import pandas as pd
import pytest

from hiddencause.suite.scores.leaderboard import leaderboard

NAME = "<img src=x onerror=document.title='hacked'>$a_$"
ERROR = "</td><script>document.title='hacked'</script>"


def test_the_lead_is_paired_and_shared_runs_count_once():
    columns = ["study", "dataset", "method", "status", "f1_net"]
    runs = [
        ("one", "easy", "cdhc", "ok", 0.9),
        ("one", "hard", "cdhc", "timeout", 0.0),
        ("two", "easy", "cdhc", "ok", 0.9),
        ("one", "easy", "slow", "ok", 0.7),
    ]
    scores = pd.DataFrame(runs, columns=columns).assign(
        collection="main", confounders=1, f1_conf=0, shd=0, sid=0, seconds=[1, 600, 1, 5]
    )
    board = leaderboard(scores, "cdhc").set_index("method")
    assert board.loc["slow", "lead"] == pytest.approx(-0.2)
    cdhc = board.loc["cdhc"]
    assert (cdhc.datasets, cdhc.failed, cdhc.f1_net, cdhc.seconds) == (2, 1, 0.45, 1)
    assert cdhc.f1_net_standard_error == pytest.approx(0.45)
    assert math.isnan(cdhc.seconds_standard_error)


@pytest.fixture(scope="module")
def reported(new_project):
    project = new_project()
    project.add_method(NAME, f"raise ValueError({ERROR!r})")
    project.add_method("NA", "return {'confounders': [list(table)]}")
    project.config |= {"methods": ["3off2"], "targets": ["summary", "tiny", "reged"]}
    project.config |= {"label": ERROR, "studies": {"summary": {"datasets": ["main"]}}}
    project.config["datasets"] = {"main": {"generator": "example", "count": 2}}
    project.run()
    return project


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        assert "CI" not in os.environ, "CI must install chromium and chromium-driver"
        pytest.skip("needs chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync" + " no-sandbox" * (os.geteuid() == 0)
    for flag in flags.split():
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def texts(browser, selector):
    return [element.text for element in browser.find_elements("css selector", selector)]


@pytest.mark.slow
@pytest.mark.parametrize("width", [1280, 360])
def test_the_report_in_a_browser(browser, reported, tmp_path, width):
    alone = shutil.copy(reported.results / "report.html", tmp_path)
    screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(f"file://{alone}")

    assert browser.title == "hiddencause: quick"
    assert texts(browser, "h2")[:2] == ["Summary", "Leaderboards"]
    assert f"ValueError: {ERROR}" in texts(browser, ".wrap td")
    assert "The REGED data are not available" in texts(browser, "body")[0]
    assert {NAME, "3off2", "F1 confounded"} <= set(texts(browser, "dt"))

    script = browser.execute_script
    boards = pd.read_csv(reported.results / "leaderboards.csv", keep_default_na=False)
    board = boards.query("collection == 'main'").set_index("method")
    first = browser.find_element("css selector", ".board")
    assert texts(first, "tbody th") == list(board.index)
    assert texts(first, "[aria-sort]") == ["F1 confounded"]
    assert texts(first, "td.bad") == ["2"]
    assert texts(first, ".absent") == ["Absent: 3off2 (not chosen for these data)."]
    buttons = first.find_elements("css selector", "button")
    shd = next(button for button in buttons if button.get_property("textContent") == "SHD")
    for reverse in (False, True):
        script("arguments[0].scrollIntoView({block: 'center', inline: 'end'})", shd)
        shd.click()
        shown = board.loc[texts(first, "tbody th"), "shd"]
        assert list(shown) == sorted(board["shd"], reverse=reverse)
    heading, name = (
        first.find_element("css selector", f"{part} th") for part in ("thead", "tbody")
    )
    assert heading.rect["x"] == name.rect["x"] >= 0

    script("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert script("return document.documentElement.scrollWidth") <= width
    assert (
        script(
            "return [...document.images].map(image => image.getBoundingClientRect().width > 800)"
        )
        == [True] * 2
    )
    assert script("return performance.getEntriesByType('resource').length") == 0
    assert browser.get_log("browser") == []


@pytest.mark.slow
def test_the_command_under_a_figure_rebuilds_it(browser, reported):
    browser.get((reported.results / "report.html").as_uri())
    figure = reported.results / "figures" / "tiny.png"
    before = figure.read_bytes()
    figure.unlink()
    shown = browser.find_element("css selector", "#study-tiny pre")
    command = shlex.split(shown.get_property("textContent"))
    subprocess.run(command, cwd=reported.folder, env=reported.environment, check=True)
    assert figure.read_bytes() == before
