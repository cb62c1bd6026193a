import pytest

from planreview.core.base.parsing import parse_path


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        (' "C:\\Plans\\Tax parcels.shp"\r\n', "C:\\Plans\\Tax parcels.shp"),
        ("\u202a\\\\county\\gis$\\100%25.gdb", "\\\\county\\gis$\\100%25.gdb"),
        ("\u201cO'Neil's\u201d", "O'Neil's"),
        ("file:///C:/Tax%20parcels.shp", "C:/Tax parcels.shp"),
        ("file://county/gis/a.shp", "//county/gis/a.shp"),
        ("file:///srv/a.shp", "/srv/a.shp"),
        ('""', ""),
    ],
)
def test_a_path_is_read_as_it_is_pasted(typed, path):
    assert parse_path(typed) == path
