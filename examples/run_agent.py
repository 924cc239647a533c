"""Files one expense claim with the agent in a directory: python examples/run_agent.py AGENT_DIRECTORY"""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from pix2act import Agent
from pix2act.browser.chromium import find_browser

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=find_browser())
    page = browser.new_page(viewport={"width": 320, "height": 240})
    page.goto(Path(__file__).resolve().with_name("expense.html").as_uri())
    result = Agent.load(sys.argv[1]).run(page, page.evaluate("newEpisode(); goal"))
    print(result.status, page.evaluate("window.outcome"))
