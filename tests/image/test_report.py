"""The report, in headless Chromium."""

import html
import itertools
import json
import os
import shutil

import pytest
from program import as_json, synpack
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

HEIGHT = 800
DOTTED = [f"model.backbone.layer{i // 2}.0.block.conv{i % 2 + 1}.lif" for i in range(24)]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """A chain of populations with long names, on 13 chips."""
    folder = tmp_path_factory.mktemp("crowded")
    network = {
        "synpack": 1,
        "populations": [{"name": name, "size": 68_000} for name in DOTTED],
        "projections": [
            {"from": source, "to": target, "type": "one_to_one", "weights": 12}
            for source, target in itertools.pairwise(DOTTED)
        ],
    }
    (folder / "net.json").write_text(json.dumps(network))
    assert "13 chips" in synpack("map net.json -o net.spk", cwd=folder).stdout
    synpack("report net.spk -o net.html", cwd=folder)
    return folder / "net.html"


@pytest.fixture(scope="module")
def report(image):
    synpack("report", image, "-o", image.with_suffix(".html"))
    return image.with_suffix(".html")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
    flags += ["disable-component-update", "disable-sync", "disable-dev-shm-usage"]
    flags += ["disable-smooth-scrolling"]  # a click on a page that still moves lands elsewhere
    flags += [f"user-data-dir={tmp_path_factory.mktemp('profile')}"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


def show(browser, page, width=1280, scheme="light", media=""):
    screen = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": features})
    browser.get(page.as_uri())


def box(browser, element):
    """Its place in the window, two frames on: a chip is laid out only once it comes into sight."""
    script = """const [element, done] = arguments;
        const measure = () => done(element.getBoundingClientRect().toJSON());
        requestAnimationFrame(() => requestAnimationFrame(measure))"""
    return browser.execute_async_script(script, element)


def click_each_core(browser, image, cores):
    for site in cores:
        browser.find_element(By.CSS_SELECTOR, f'[data-core="{site}"]').click()
        assert (
            as_json("dump", image, "--core", site, "--brief")["answer"]
            in browser.find_element(By.ID, "core").text
        )


def test_a_click_on_a_core_shows_its_details(browser, report, image, cores):
    show(browser, report)
    click_each_core(browser, image, cores)
    Select(browser.find_element(By.ID, "colouring")).select_by_visible_text("synapse memory")
    assert browser.find_element(By.ID, "legend").text.split() == ["0%", "100%"]
    assert browser.get_log("browser") == []


def press(browser, text):
    browser.find_element(By.XPATH, f'//button[starts-with(., "{text}")]').send_keys(Keys.ENTER)
    return browser.switch_to.active_element


def colour_by(browser, name):
    Select(browser.find_element(By.ID, "colouring")).select_by_visible_text(name)


def test_buttons_lead_to_what_sets_the_step(browser, report, image):
    show(browser, report)
    traffic = as_json("dump", image, "--traffic")
    assert traffic["why"] in browser.find_element(By.ID, "step").text
    busiest = press(browser, "the busiest core")
    assert busiest.get_attribute("data-core") == "{chip}:{core}".format(**traffic["busiest_core"])
    time = f"{traffic['busiest_core']['ns'] / 1000:.3g} µs"
    assert time in browser.find_element(By.ID, "core-time").text
    colour_by(browser, "estimated time per step")
    assert busiest.get_property("textContent").endswith(f"estimated time per step: {time}")
    browser.find_element(By.ID, "show-links").click()
    link = press(browser, "the busiest link")
    assert link.is_displayed() and "({}, {}) to".format(
        *traffic["busiest_link"]["from"]
    ) in link.get_property("textContent")


def test_a_population_stays_picked_until_the_colouring_changes(browser, report, cores):
    show(browser, report)
    press(browser, "wide")
    holders = {
        site for site, core in cores.items() if any(n["population"] == "wide" for n in core["neurons"])
    }
    assert press(browser, "chip 0").get_attribute("data-core") in holders
    shown = browser.find_elements(By.CSS_SELECTOR, ".core:has(g > :not(.faded))")
    assert {core.get_attribute("data-core") for core in shown} == holders != set(cores)
    assert len(browser.find_elements(By.CSS_SELECTOR, ".core g > :not(.faded)")) == len(holders)
    colour_by(browser, "compartments")
    assert browser.find_elements(By.CSS_SELECTOR, ".faded") == []


def test_arrow_keys_follow_the_picture(browser, report):
    show(browser, report)
    everyone = browser.find_elements(By.CSS_SELECTOR, ".core")
    arrows = [(Keys.LEFT, "x", -1), (Keys.RIGHT, "x", 1), (Keys.UP, "y", -1), (Keys.DOWN, "y", 1)]
    for start in everyone[:3]:
        for arrow, axis, sign in arrows:
            start.send_keys(Keys.ALT, Keys.DOWN)
            assert browser.switch_to.active_element == start
            assert "selected" in start.get_attribute("class")
            start.send_keys(arrow)
            ahead = [core for core in everyone if sign * (core.rect[axis] - start.rect[axis]) > 20]
            assert browser.switch_to.active_element in (ahead or [start])


def test_the_controls_match_the_picture_after_back(browser, report):
    show(browser, report)
    colour_by(browser, "compartments")
    browser.find_element(By.ID, "show-links").click()
    browser.get("about:blank")
    browser.back()
    by_population = (
        Select(browser.find_element(By.ID, "colouring")).first_selected_option.text == "population"
    )
    assert by_population == ("wide" in browser.find_element(By.ID, "legend").text)
    assert (
        browser.find_element(By.ID, "show-links").is_selected()
        == browser.find_element(By.ID, "busiest-link").is_displayed()
    )


def test_a_tapped_core_shows_its_details_on_a_phone(browser, report):
    show(browser, report, width=390)
    core = browser.find_element(By.CSS_SELECTOR, ".core")
    core.click()
    assert abs(box(browser, browser.find_element(By.ID, "core"))["top"]) < 2
    assert press(browser, "Back to the chips") == core


def test_a_phone_scrolls_to_the_last_of_many_chips(browser, crowded):
    show(browser, crowded, width=390)
    press(browser, DOTTED[-1])
    last = browser.find_elements(By.CSS_SELECTOR, "#picked button")[-1]
    last.send_keys(Keys.ENTER)
    core = browser.switch_to.active_element
    assert int(core.get_attribute("data-core").split(":")[0]) > 8
    assert 0 < box(browser, core)["top"] < box(browser, core)["bottom"] < HEIGHT


@pytest.mark.parametrize(("width", "media"), [(320, ""), (390, ""), (750, ""), (1160, ""), (718, "print")])
def test_no_table_spills_out_of_its_card(browser, crowded, width, media):
    show(browser, crowded, width=width, media=media)
    spilling = """return [...document.querySelectorAll("html, .card")]
        .filter((element) => element.scrollWidth > element.clientWidth).map((element) => element.innerText)"""
    assert browser.execute_script(spilling) == []


@pytest.mark.parametrize(("width", "media"), [(390, ""), (718, "print")])
def test_long_names_are_whole_and_break_at_their_dots(browser, crowded, width, media):
    show(browser, crowded, width=width, media=media)
    names = browser.find_elements(By.CSS_SELECTOR, "#bits bdi")
    assert [name.get_property("textContent") for name in names] == DOTTED
    most_lines = """return Math.max(...[...arguments[0].childNodes].map((word) => {
        const range = new Range();
        range.selectNode(word);
        return new Set([...range.getClientRects()].map((line) => line.top)).size;
    }))"""
    assert browser.execute_script(most_lines, names[0]) == 1


def test_the_keyboard_reaches_details_that_overflow(browser, crowded):
    show(browser, crowded)
    press(browser, "the busiest core").send_keys(Keys.TAB)
    assert browser.switch_to.active_element.get_attribute("id") == "core"


def test_the_busiest_link_is_ringed_and_arrows_lead_on_from_it(browser, crowded):
    show(browser, crowded)
    ring = browser.find_element(By.CSS_SELECTOR, ".ring")
    assert not ring.is_displayed()
    press(browser, "the fullest core")
    link = press(browser, "the busiest link")
    assert ring.is_displayed()
    place = box(browser, link)
    link.send_keys(Keys.DOWN)
    core = box(browser, browser.switch_to.active_element)
    assert abs(core["x"] - place["x"]) + abs(core["y"] - place["y"]) < 4 * core["width"]


def contrast(browser, *places):
    """WCAG's ratio between two (selector, property) pairs."""
    script = """const pen = document.createElement('canvas').getContext('2d');
        pen.fillStyle = getComputedStyle(document.querySelector(arguments[0]))[arguments[1]];
        pen.fillRect(0, 0, 1, 1);
        return [...pen.getImageData(0, 0, 1, 1).data].slice(0, 3)"""
    lights = []
    for place in places:
        red, green, blue = (
            ((level / 255 + 0.055) / 1.055) ** 2.4 for level in browser.execute_script(script, *place)
        )
        lights.append(0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
    return max(lights) / min(lights)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_full_core_and_its_frame_stand_out(browser, report, scheme):
    show(browser, report, scheme=scheme)
    colour_by(browser, "compartments")
    press(browser, "the highest in compartments")
    assert contrast(browser, (".selected g rect", "fill"), (".sites", "fill")) > 4.5
    assert contrast(browser, (".selected .frame", "stroke"), (".selected .halo", "stroke")) > 3


def test_every_population_stands_out_from_an_empty_site_in_the_dark(browser, crowded):
    show(browser, crowded, scheme="dark")
    for n in range(len(DOTTED)):
        swatch = (f"#legend :nth-child({n + 1}) .swatch", "backgroundColor")
        assert contrast(browser, swatch, (".sites", "fill")) > 3


def test_names_stay_text_in_a_sandboxed_frame(browser, report, image, cores):
    odd = as_json("dump", image, "--summary")["name"]
    notebook = report.with_name("notebook.html")
    page = html.escape(report.read_text())
    frame = f'<iframe sandbox="allow-scripts" width="900" height="700" srcdoc="{page}"></iframe>'
    notebook.write_text(f'<!DOCTYPE html><meta charset="utf-8">{frame}')
    show(browser, notebook)
    browser.switch_to.frame(0)
    assert browser.find_element(By.ID, "answer").text.startswith(f"{odd} fits on ")
    assert [
        key.get_property("textContent") for key in browser.find_elements(By.CSS_SELECTOR, "#legend .key")
    ] == ["wide", odd]
    assert browser.find_elements(By.TAG_NAME, "img") == []
    click_each_core(browser, image, list(cores)[:1])


def test_any_chip_is_drawn_with_its_dead_cores(browser, tmp_path):
    chip = {"synpack_chip": 1, "mesh": [2, 3], "cores_per_tile": 3, "compartments": 64, "dead_cores": ["0:4"]}
    (tmp_path / "chip.json").write_text(json.dumps(chip))
    network = {"synpack": 1, "populations": [{"name": "cells", "size": 17 * 64}]}
    (tmp_path / "net.json").write_text(json.dumps(network))
    synpack("map", tmp_path / "net.json", "--chip", tmp_path / "chip.json", "-o", tmp_path / "net.spk")
    synpack("report", tmp_path / "net.spk", "-o", tmp_path / "net.html")
    show(browser, tmp_path / "net.html")
    assert browser.find_element(By.CSS_SELECTOR, ".dead").get_property("textContent") == "Core 0:4 is dead"
    corners = browser.execute_script(
        "return [...document.querySelectorAll('.core')].map((core) => core.transform.baseVal[0].matrix)"
        ".map(({e, f}) => [e, f])"
    )
    assert len({tuple(corner) for corner in corners}) == 17
    assert corners[-1] == [58 + 22, 2 * 58]
