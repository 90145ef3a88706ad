"""The dump, trace and report commands, and the report in headless Chromium."""

import html
import json
import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

ODD = "</script><!--<script><img src=x onerror=\"document.title='run'\">&amp; 'é神"
NETWORK = {
    "synpack": 1,
    "name": ODD,
    "populations": [
        {"name": "in", "size": 3, "host": True, "names": ["2", "700", "left eye"]},
        {"name": "wide", "size": 3000},
        {"name": ODD, "size": 3000},
    ],
    "projections": [
        {
            "from": "in",
            "to": "wide",
            "type": "sparse",
            "pre": [0, 2],
            "post": [5, 5],
            "weights": [7, -9],
            "delays": [0, 3],
        },
        {"from": "wide", "to": ODD, "type": "one_to_one", "weights": 12},
    ],
}


def synpack(*words, status=0):
    done = subprocess.run(
        [os.environ["SYNPACK"], *map(str, words)], capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def as_json(*words):
    return json.loads(synpack(*words, "--json"))


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    (folder / "net.json").write_text(json.dumps(NETWORK))
    synpack("map", folder / "net.json", "-o", folder / "net.spk")
    return folder / "net.spk"


@pytest.fixture(scope="module")
def cores(image):
    return {f"{core['chip']}:{core['core']}": core for core in as_json("dump", image)["cores"]}


@pytest.fixture(scope="module")
def report(image):
    synpack("report", image, "-o", image.with_suffix(".html"))
    return image.with_suffix(".html")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
    flags += ["disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1280,900"]
    flags += [f"user-data-dir={tmp_path_factory.mktemp('profile')}"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


def test_one_core_agrees_with_the_whole_dump(image, cores, tmp_path):
    site, core = max(cores.items(), key=lambda item: len(item[1]["memory"]))
    alone = as_json("dump", image, "--core", site)
    assert {key: alone[key] for key in core} == core
    assert synpack("dump", image, "--core", site, "--brief") == alone["answer"] + "\n"
    assert synpack("dump", image, "--core", site) in synpack("dump", image)

    synpack("dump", image, "--core", site, "--raw", tmp_path / "m.bin", "--raw", tmp_path / "m.hex")
    assert (tmp_path / "m.bin").read_bytes().hex() == core["memory"]
    assert (
        "".join(bytes.fromhex(line)[::-1].hex() for line in (tmp_path / "m.hex").read_text().split())
        == core["memory"]
    )


def test_summary_and_traffic_agree_when_every_rate_is_one(image):
    summary, traffic = as_json("dump", image, "--summary"), as_json("dump", image, "--traffic")
    assert (summary["neurons"], summary["synapses"]) == (6000, 3002)
    assert (traffic["rates"], traffic["spikes"], traffic["messages"]) == (
        "all_one",
        6003,
        summary["messages"],
    )


@pytest.mark.parametrize(
    ("words", "neuron"), [(["2"], 2), (["2", "--name"], 0), (["700"], 1), (["left eye"], 2)]
)
def test_digits_are_a_number_before_they_are_a_name(image, words, neuron):
    assert as_json("trace", image, "in", *words)["neuron"] == neuron


def test_reverse_trace_names_the_sources(image):
    sources = as_json("trace", image, "wide", 5, "--reverse")["sources"]
    assert [(s["name"], s["weight"], s["delay"]) for s in sources] == [("2", 7, 0), ("left eye", -9, 3)]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["dump", "--core", "1:0"], 1, "chips 0 to 0"),
        (["dump", "--core", "5"], 2, "CHIP:CORE"),
        (["dump", "--core", "0:4294967296"], 2, "CHIP:CORE"),
        (["dump", "--raw", "core.bin"], 2, "needs --core"),
        (["dump", "--summary", "--traffic"], 2, "do not go together"),
        (["trace", "wide", "3000"], 1, "0 to 2999"),
        (["trace", "narrow", "0"], 1, '"wide"'),
        (["report", "-o", "/dev/full"], 1, "No space left"),
    ],
)
def test_a_wrong_request_gets_one_line_with_what_is_valid(image, words, status, message):
    (line,) = synpack(words[0], image, *words[1:], status=status).splitlines()
    assert message in line


def click_each_core(browser, image, cores):
    for site in cores:
        browser.find_element(By.CSS_SELECTOR, f'[data-core="{site}"]').click()
        assert (
            as_json("dump", image, "--core", site, "--brief")["answer"]
            in browser.find_element(By.ID, "core").text
        )


def test_a_click_on_a_core_shows_its_details(browser, report, image, cores):
    browser.get(report.as_uri())
    click_each_core(browser, image, cores)
    browser.switch_to.active_element.send_keys(Keys.ARROW_RIGHT)
    assert browser.find_element(By.CSS_SELECTOR, "#core h2").text.startswith(f"Core {next(iter(cores))} ")

    Select(browser.find_element(By.ID, "colouring")).select_by_visible_text("synapse memory")
    assert browser.find_element(By.ID, "legend").text.split() == ["0%", "100%"]
    assert browser.get_log("browser") == []


def test_names_stay_text_in_a_sandboxed_frame(browser, report, image, cores):
    notebook = report.with_name("notebook.html")
    page = html.escape(report.read_text())
    frame = f'<iframe sandbox="allow-scripts" width="900" height="700" srcdoc="{page}"></iframe>'
    notebook.write_text(f'<!DOCTYPE html><meta charset="utf-8">{frame}')
    browser.get(notebook.as_uri())
    browser.switch_to.frame(0)
    assert browser.find_element(By.ID, "answer").text.startswith(f"{ODD} fits on ")
    assert [
        key.get_property("textContent") for key in browser.find_elements(By.CSS_SELECTOR, "#legend .key")
    ] == ["wide", ODD]
    assert browser.find_elements(By.TAG_NAME, "img") == []
    click_each_core(browser, image, list(cores)[:1])
