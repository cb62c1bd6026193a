"""The plugin's own check of the packages in a user's QGIS."""

import sys

import pytest

from planreview.processing.requirements import unmet_requirement


@pytest.mark.parametrize(
    ("name", "version", "asked_for"),
    [
        ("scipy", "1.9.3", "scipy 1.11.3 or later"),
        ("scipy", "1.11.2", "scipy 1.11.3 or later"),
        ("scipy", "1.11.3", None),
        ("scipy", "1.12.0rc1", None),
        ("shapely", "1.8.5.post1", "shapely 2 or later"),
        ("shapely", "2.0.0", None),
    ],
)
def test_a_package_that_is_too_old_is_named(name, version, asked_for, tmp_path, monkeypatch):
    record = tmp_path / f"{name}-{version}.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    monkeypatch.syspath_prepend(tmp_path)
    if asked_for:
        assert f"needs {asked_for}." in unmet_requirement()
    else:
        assert unmet_requirement() == ""


def test_a_missing_package_is_named_as_it_is_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    assert "needs pillow." in unmet_requirement()
