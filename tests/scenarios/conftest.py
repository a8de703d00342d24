import pytest

from harness import Work


@pytest.fixture
def work(tmp_path):
    return Work(tmp_path)
