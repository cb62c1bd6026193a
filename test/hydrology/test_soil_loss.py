"""Soil loss and swales. At 10% over 72.6 ft, LS is 0.6541 + 0.456 + 0.065."""

import csv
import math
import random
from datetime import date, timedelta

import pytest

from planreview.core.base.errors import InputError
from planreview.core.hydrology.soil_loss import work_worksheet
from planreview.core.hydrology.swales import check_swale, normal_depth_ft
from planreview.core.hydrology.usle import grown_on, ls_factor
from planreview.core.jobs.soil_loss import work_worksheet_file

LS = 1.1751
YEARLY = 150 * 0.43 * LS
DITCH = {"flow_cfs": "1.05", "bottom_ft": "0.5", "side_slope": "4", "n": "0.025", "slope_pct": "16.1"}


def row(begin, cover="bare", **more):
    return {"begin": begin, "cover": cover, "slope_pct": 10, "length_ft": 72.6} | more


def work(*rows, **head):
    return work_worksheet({"texture": "Silt Loam", "period": list(rows)} | head, 5)


@pytest.mark.parametrize(
    ("pct", "m"), [(0.99, 0.2), (1, 0.3), (2.99, 0.3), (3, 0.4), (4.49, 0.4), (4.5, 0.5)]
)
def test_the_exponent_steps_with_the_slope(pct, m):
    assert ls_factor(pct, 200) / ls_factor(pct, 100) == pytest.approx(2**m)


@pytest.mark.parametrize(("practice", "left"), [(None, 1), ("Silt Fence", 0.6), ("sediment_trap", 0.2)])
def test_june_has_19_percent_of_the_year(practice, left):
    loss = work(row("6/1/2027", practice=practice, slope_pct="10%"), end="July 1, 2027")
    assert loss.soil_loss == pytest.approx(0.19 * YEARLY, abs=0.001)
    assert loss.discharge == pytest.approx(0.19 * (YEARLY - 0.1318 * 10**2.1167) * left, abs=0.001)


@pytest.mark.parametrize(
    ("seeded", "grown"),
    [("03-14", "2027-05-15"), ("03-15", "2027-05-14"), ("09-15", "2027-11-14"), ("09-16", "2028-05-15")],
)
def test_seed_needs_the_growing_season(seeded, grown):
    assert str(grown_on(date.fromisoformat(f"2027-{seeded}"))) == grown


@pytest.mark.parametrize(("covers", "year"), [(("bare", "mulch"), "first"), (("mulch", "bare"), "last")])
def test_long_work_is_tested_in_its_worse_year(covers, year):
    loss = work(row("2027-01-01", covers[0]), row("2028-07-01", covers[1]), end="2030-01-01")
    assert (loss.year, loss.soil_loss) == (year, pytest.approx(YEARLY, abs=0.001))


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (row("2027-04-30"), "row 2, the date is April 30, 2027, before the row above"),
        (row("2027-06-01", "gravel"), "row 2, the cover is 'gravel'"),
        (row("2027-06-01", slope_pct=33.1), "row 2, the slope is 33.1, which is out of range"),
        (row("2027-06-01", practice="hope"), "row 2, the practice is 'hope'"),
        (row("2027-09-01"), "not after row 2 begins"),
        (row(None), "row 2, the date is missing"),
    ],
)
def test_a_fault_names_its_row(second, words):
    with pytest.raises(InputError, match=words):
        work(row("2027-05-01", slope_pct=33), second, end="2027-08-01")


def test_what_is_said_to_pass_does_and_a_day_later_does_not():
    chance, tried = random.Random(1), 0
    for _ in range(40):
        begin = date(2027, 3, 1) + timedelta(chance.randrange(200))
        slope = {"slope_pct": chance.uniform(2, 8), "length_ft": chance.uniform(40, 200)}
        loss = work(row(begin, **slope), end=begin + timedelta(300))
        if loss.cover_by:
            tried += 1
            days = (loss.cover_by, loss.cover_by + timedelta(1))
            then, later = (work(row(begin, **slope), row(day, "seed_and_mulch", **slope)) for day in days)
            assert then.discharge <= 5.05 <= later.discharge
        for practice in loss.passing_practices:
            assert work(row(begin, practice=practice, **slope), end=begin + timedelta(300)).discharge <= 5.05
    assert tried > 20


def test_the_states_workbook_and_real_worksheets_agree(shared):
    folder = shared / "data/soil_loss"
    for run in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        loss = work_worksheet_file(folder / run["file"])
        assert loss.soil_loss == pytest.approx(float(run["soil_loss"]), rel=0.012)
        assert loss.discharge == (
            pytest.approx(float(run["discharge"]), rel=0.012) if run["discharge"] else None
        )


def test_normal_depth_of_a_vee_has_a_closed_form():
    chance = random.Random(2)
    for _ in range(50):
        flow, side, n, slope = (
            chance.uniform(*span) for span in ((0.1, 90), (1, 6), (0.02, 0.2), (0.002, 0.3))
        )
        depth = (flow * n / 1.49 / slope**0.5 * (2 * math.hypot(1, side)) ** (2 / 3) / side ** (5 / 3)) ** (
            3 / 8
        )
        assert normal_depth_ft(flow, 0, side, n, slope) == pytest.approx(depth, abs=1e-5)


@pytest.mark.parametrize("typed", [{}, {"side_slope": "4:1", "slope_pct": "16.1%"}, {"side_slope": "4H:1V"}])
def test_a_swale_as_people_type_it(typed):
    swale = check_swale("A", DITCH | typed | {"allowed_ps": "II-B"})
    assert (swale.depth_ft, swale.velocity_fps) == (0.17, pytest.approx(5.3, abs=0.02))
    assert (swale.shear_psf, swale.allowed_psf, swale.assumed) == (1.69, 2, ())


def test_the_ground_gives_only_what_is_left_out():
    section = {key: DITCH[key] for key in ("bottom_ft", "side_slope", "n")}
    assert check_swale("A", section | {"flow_cfs": "0.0"}).problem == "no flow or slope is given"
    one, two = (check_swale("A", section, lambda a=a: (3, a * 43_560, 4)) for a in (1, 2))
    assert two.flow_cfs == pytest.approx(2 * one.flow_cfs, abs=0.02)
    assert "3%, is taken from the ground" in one.summary
    assert "43,560 sq ft" in one.summary
    assert "does not drain" in check_swale("A", section, lambda: (0.0, 43_560, 4)).summary
    assert not check_swale("A", section, lambda: (None, 43_560, 4)).is_faulty
    assert check_swale("A", DITCH, lambda: 1 / 0).slope_pct == 16.1
