"""A small project for a job to mend."""

UNITTEST = "python3 -m unittest"


def buggy_project(folder):
    (folder / "calc.py").write_text("def add(a, b):\n    return a - b\n")
    (folder / "test_calc.py").write_text(
        "import unittest\n\nfrom calc import add\n\n\n"
        "class Add(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n"
    )
    return folder
