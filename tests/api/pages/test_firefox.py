"""The pages' main jobs in Firefox, by Selenium: Playwright drives only its own build."""

import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from ops.harness.waiting import wait_for
from plymill.cluster.ledger import keys
from tests.api.pages.using import FOOLS_MATE, PATIENCE_MS, game

FIREFOX, DRIVER = shutil.which("firefox"), shutil.which("geckodriver")
# Firefox can reach the server under test, and nothing else.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}

pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs firefox and geckodriver")


class User:
    """Each step waits until it can be taken."""

    def __init__(self, driver, url, key, folder):
        self.driver, self.url, self.key, self.folder = driver, url, key, folder
        self._wait = WebDriverWait(driver, PATIENCE_MS / 2000, 0.1, [WebDriverException]).until

    def open(self, path):
        self.driver.get(self.url + path)

    def find(self, selector, text=""):
        def found(driver):
            is_loaded = driver.execute_script("return document.readyState") == "complete"
            elements = driver.find_elements(By.CSS_SELECTOR, selector) if is_loaded else []
            return next((each for each in elements if text in each.text), None)

        return self._wait(found, f"{selector} with {text!r}")

    def click(self, selector, text=""):
        self._wait(lambda _: self.find(selector, text).click() or True, f"a click on {selector}")

    def type(self, selector, text):
        self.find(selector).send_keys(text)

    def press(self, *pressed):
        ActionChains(self.driver).send_keys(*pressed).perform()

    def log_in(self):
        self.type("[name=key]", self.key + Keys.ENTER)

    def send(self, games=None):
        if games:
            (self.folder / "St. Louis.pgn").write_text(games)
            self.type("[type=file]", str(self.folder / "St. Louis.pgn"))
        self.click("summary", "Further options")
        self.type("[name=depth]", "3" + Keys.ENTER)

    def saved(self, name):
        file = self.folder / "saved" / name
        return wait_for(lambda: file.exists() and file.read_text(), name)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    (folder / "saved").mkdir()
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(folder / "saved")}
    for name, value in (PREFERENCES | saving).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        yield driver, folder


@pytest.fixture
def user(site, firefox):
    user = User(firefox[0], site.url, keys.create(site.database, "Firefox")[1], firefox[1])
    user.open("/login")
    user.log_in()
    user.find("h1", "Analyse games")
    return user


def test_a_game_is_pasted_stepped_through_searched_deeper_and_solved(user):
    user.type("[name=pasted]", FOOLS_MATE)
    user.send()
    user.find("h2", "Key moments")

    user.press(Keys.END, Keys.LEFT)
    assert "Blunder" in user.find(".step:not([hidden])", "2. g4").text
    user.press("t")
    user.type(".entry", "Kf2" + Keys.ENTER)
    user.find(".trial .answer", "Kf2")
    user.press(Keys.ESCAPE)
    user.click("button", "Go deeper")
    assert "Qh4#" in user.find("tbody tr", "-M1").text

    user.click("a", "Back to the game")
    user.click("a", "Puzzles")
    queen, target = (user.find(f".movable i:nth-of-type({cell})") for cell in (4, 40))
    ActionChains(user.driver).drag_and_drop(queen, target).perform()
    user.find(".answer", "Solved")


def test_a_batch_is_sent_once_filtered_and_saved_across_a_login(user):
    user.send(game("Michał", "Bob") + game("Cat", "Dan"))
    user.find("#progress .status", "Done")
    user.type("[name=find]", "michal" + Keys.ENTER)
    user.find(".pager", "1 game")

    user.driver.delete_all_cookies()
    user.click("summary", "Download")
    user.click("a", "CSV of games")
    user.log_in()
    assert "Michał" in user.saved("St. Louis.csv")

    user.open("/")
    user.send(game("Eve", "Fay") + game("Gus", "Hal"))
    user.find("#games", "Eve")
    user.driver.back()
    assert user.find("[type=file]").get_property("value") == ""
    user.type("[name=pasted]", FOOLS_MATE)
    user.click(".primary")
    user.find(".game h1", "Game 1")


def test_an_event_is_checked_corrected_and_screened(user):
    user.open("/events")
    user.send(game("Ann", "Bob", Round=1))
    user.find("#progress .status", "Done")

    user.click("a", "Add and correct")
    user.type("#override [name=player]", "Bob")
    user.type("[name=new_name]", "Robert" + Keys.ENTER)
    user.find("#table", "Robert")
    assert user.find("[name=new_name]").get_property("value") == ""
    user.click("a", "Standings")
    assert "Robert" in user.find("#sheets tbody tr").text
    user.click("a", "Screening")
    user.find(".finding")


def test_the_calculator_shows_a_hidden_fault_and_then_rates(user):
    user.open("/elo")
    for name, typed in (("rating", "1500"), ("opponent", "1900"), ("result", "0.5")):
        user.type(f"[name={name}]", typed)
    user.click("summary")
    user.type("[name=highest]", "9999")
    user.click("summary")
    user.click(".primary")
    assert "4000" in user.find("output", "Highest rating").text.replace(",", "")

    user.find("[name=highest]").clear()
    user.click(".primary")
    assert user.find(".tallies dd").text == "1508"
