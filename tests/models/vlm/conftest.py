from functools import cache

import pytest
from support.vlm import save_tiny_model


@pytest.fixture(scope="session")
def get_tiny_model(tmp_path_factory):
    """Returns the directory of a family's tiny model."""
    return cache(lambda family="idefics3": save_tiny_model(tmp_path_factory.mktemp(family), family))
