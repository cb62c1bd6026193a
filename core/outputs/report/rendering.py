"""The templates that HTML outputs are drawn from. Everything put into one is escaped."""

import re
from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...base import formatting
from ...model.findings import PERMIT_TITLES
from ...ordinance.catalog import OFFICIAL_URL
from ...ordinance.guidance import GUIDANCE_HEADING
from ...ordinance.links import CITATION
from ..maps.figure import legend_swatches
from ..maps.styles import GROUP_COLORS
from ..maps.svg import layers_svg, patterns_svg
from ..tables import ponds, runoff, site, soil_loss
from . import plots

_TEMPLATES = Path(__file__).with_name("templates")
# A browser would end a line between a citation's parentheses. The first group is what must be passed over.
_CITATION_IN_TEXT = re.compile(
    r'(<(script|style|title|svg)\b.*?</\2>|<a class="clause"[^>]*>[^<]*|<[^>]*>)'
    r"|\b\d{2,3}\.\d{2,3}(?:\(\w{1,2}\)){2,4}[\w.]{0,6}",
    re.DOTALL,
)


def create_environment(templates: Path) -> Environment:
    """A Jinja environment over that folder and then ours, with the filters and tables of every page."""
    environment = Environment(
        loader=FileSystemLoader([templates, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Compiling the report takes longer than an entry's own work.
        bytecode_cache=FileSystemBytecodeCache(),
    )
    environment.filters |= {
        "amount": formatting.format_amount,
        "money": formatting.format_money,
        "hundredths": formatting.format_hundredths,
        "listed": formatting.format_list,
        "sentence": formatting.format_sentence,
        "counted": formatting.format_count,
        "day": lambda when: formatting.format_date(date.fromisoformat(str(when)[:10])),
    }
    environment.globals |= {
        "determination": formatting.DISCLAIMER,
        "site_tables": site,
        "runoff_tables": runoff,
        "pond_tables": ponds,
        "soil_tables": soil_loss,
    }
    return environment


@cache
def _environment() -> Environment:
    environment = create_environment(_TEMPLATES)
    environment.filters |= {draw.__name__: draw for draw in (layers_svg, patterns_svg, legend_swatches)}
    environment.globals.update(group_colors=GROUP_COLORS, plots=plots, permit_titles=PERMIT_TITLES)
    environment.globals.update(official_url=OFFICIAL_URL, manual=GUIDANCE_HEADING)
    return environment


def render_page(template: str, **values: Any) -> str:
    """Fill in one of the templates beside this file."""
    page = _environment().get_template(template).render(**values)
    return _CITATION_IN_TEXT.sub(lambda found: found[1] or f'<span class="whole">{found[0]}</span>', page)


def link_citations(words: str, cite: Callable[[str], str]) -> Markup:
    """The words, with each clause that they name made a link by `cite`."""
    between, named = CITATION.split(words), CITATION.findall(words)
    return Markup().join(part for pair in zip(between, [*map(cite, named), ""], strict=True) for part in pair)
