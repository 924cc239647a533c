"""Environments in the test session's browser."""

from pix2act.envs.registry import get_family


def create_page_environment(task, browser):
    return get_family(task).create_page_environment(task, browser)
