"""The whole clause catalogue as one page that works offline."""

from ...base.version import VERSION
from ...ordinance.catalogue import OFFICIAL_URL, Catalogue
from .pages import render


def ordinance_page(catalogue: Catalogue) -> str:
    return render(
        "ordinance.html",
        catalogue=catalogue,
        any_quoted=any(clause.is_quoted for clause in catalogue),
        official_url=OFFICIAL_URL,
        version=VERSION,
    )
