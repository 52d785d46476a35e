"""Running a scripted job in one of the small projects."""

import shutil

import pytest

from tests.checks.projects import make_environment


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    return make_environment(tmp_path_factory.mktemp("environment"))


@pytest.fixture
def place(tmp_path, environment):
    """Lays a project out, and gives the fields of a job in it."""

    def lay_out(project):
        if not shutil.which(project.needs):
            pytest.skip(f"{project.needs} is not installed")
        return {"workspace": tmp_path, "path": project.lay_out(tmp_path, environment), "checks": [project.check]}

    return lay_out
