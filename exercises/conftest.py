"""`pytest exercises` judges the functions in each lesson's stubs.py, with the checks that the notebooks use."""

import runpy

import pytest

from cwvae_tf.course.exercises import PASSED, all_exercises


class Answer(pytest.Item):
    def runtest(self):
        answers = runpy.run_path(str(self.path))
        exercise = all_exercises()[self.name]
        verdict = exercise.verdict(answers[self.name]) if self.name in answers else "no function has this name"
        if verdict != PASSED:
            pytest.fail(verdict, pytrace=False)

    def repr_failure(self, excinfo):
        return f"{self.name}: {excinfo.value}"

    def reportinfo(self):
        return self.path, None, self.name


class Stubs(pytest.File):
    def collect(self):
        for name, exercise in all_exercises().items():
            if exercise.folder.name == self.path.parent.name:
                yield Answer.from_parent(self, name=name)


def pytest_collect_file(parent, file_path):
    return Stubs.from_parent(parent, path=file_path) if file_path.name == "stubs.py" else None
