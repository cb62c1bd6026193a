"""Renaming a field of a stored class can neither change its key nor lose what is under it."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass

import pytest

from planreview.core.base.version import PACKAGE
from planreview.core.store.keys import UndeclaredKeyError
from planreview.core.store.serialization import serialize

LOAD_AND_SAVE = """
from planreview.core.model.notes import Note
from planreview.core.store.serialization import deserialize, serialize, serialize_keys

note = deserialize(Note, {"text": "Repaired.", "prominent": True})
print(note.is_warning, serialize(note)["prominent"], serialize_keys(note, "prominent"))
"""


def replace_once(path, old, new):
    source = path.read_text("utf-8")
    assert source.count(old) == 1
    path.write_text(source.replace(old, new), "utf-8")


def test_a_renamed_field_fails_until_one_word_is_added_and_then_keeps_its_key(tmp_path):
    copy = tmp_path / "planreview"
    shutil.copytree(PACKAGE / "core", copy / "core", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "metadata.txt"):
        shutil.copy(PACKAGE / name, copy)

    def run():
        command, environment = [sys.executable, "-B", "-c", LOAD_AND_SAVE], os.environ | {"PYTHONPATH": ""}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    replace_once(copy / "core/model/notes.py", "    prominent: bool = False", "    is_warning: bool = False")
    assert "Keys with no field: ['prominent']. Fields with no key: ['is_warning']" in run().stderr
    replace_once(copy / "core/store/keys.py", "text prominent ", "text prominent=is_warning ")
    assert run().stdout.strip() == "True True {'prominent': True}"


def test_a_class_with_no_declared_keys_is_not_stored():
    @dataclass
    class Undeclared:
        name: str

    with pytest.raises(UndeclaredKeyError, match="To store Undeclared"):
        serialize([Undeclared("oak")])
