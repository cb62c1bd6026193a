"""The equations, against published figures and arithmetic."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from planreview.cli.main import main
from planreview.core.base.errors import InputError
from planreview.core.hydrology.calculator import calculate_runoff
from planreview.core.hydrology.declared import read_declared_runoff
from planreview.core.hydrology.hydrograph import plot_points, runoff_hydrograph, runoff_in, unit_hydrograph
from planreview.core.hydrology.rainfall import STEP_HOURS, Distribution

ACRE = 43_560


def test_tr55_table_2_1():
    path = Path(__file__).parent / "published/tr55_table_2-1.csv"
    table = np.genfromtxt(path, delimiter=",", skip_header=1)
    numbers, rains, printed = table[0, 1:], table[1:, :1], table[1:, 1:]
    rows, columns = np.nonzero(abs(runoff_in(rains, numbers) - printed) > 0.0051)
    assert printed.size == 286
    # The table prints 1.68 there, where the equation gives 25 / 15.
    assert (rains[rows, 0].tolist(), numbers[columns].tolist()) == ([7.0], [50])


@pytest.mark.parametrize(
    ("acres_and_numbers", "printed_number", "printed_in"),
    [
        ([(75, 61), (175, 74)], 70, 2.81),
        ([(75, 70), (100, 80), (75, 74)], 75, 3.28),
        ([(75, 74), (100, 82), (75, 74)], 77, 3.48),
        ([(75, 70), (100, 78), (75, 74)], 74, 3.19),
    ],
    ids=["2-1", "2-2", "2-3", "2-4"],
)
def test_tr55_chapter_2_examples(acres_and_numbers, printed_number, printed_in):
    acres, numbers = zip(*acres_and_numbers, strict=True)
    number = round(np.average(numbers, weights=acres))
    assert number == printed_number
    assert runoff_in(6.0, number) == pytest.approx(printed_in, abs=0.0055)


def test_runoff_starts_just_above_the_initial_abstraction():
    assert runoff_in(np.array([1.99, 2.0]), 50).tolist() == [0, 0]
    assert runoff_in(2.01, 50) > 0
    assert (runoff_in(0, 100), runoff_in(3, 100)) == (0, 3)


@pytest.mark.parametrize(("rain", "number"), [(-1, 70), (float("nan"), 70), (2, 0), (2, 100.1)])
def test_the_equation_refuses_impossible_input(rain, number):
    with pytest.raises(InputError):
        runoff_in(rain, number)


@pytest.mark.parametrize(
    ("acres", "number", "tc_min", "published_cfs"),
    [
        (1.02, 83, 19.6, 1.43),
        (1.39, 83, 7.2, 2.87),
        (0.86, 83, 16.7, 1.32),
        (3.44, 83, 15.4, 5.44),
        (8.25, 80, 20.3, 9.56),
    ],
)
def test_peaks_against_hydrocad_reports_from_chanhassen_minnesota(acres, number, tc_min, published_cfs):
    assert calculate_runoff(acres, number, tc_min, 2.8, "type2").peak_cfs == pytest.approx(
        published_cfs, rel=0.03
    )


@pytest.mark.parametrize("tc_min", [6, 30, 600])
def test_the_unit_hydrograph_has_a_peak_rate_factor_of_484(tc_min):
    inch_on_a_square_mile_cuft = 640 * ACRE / 12
    peak_cfs = unit_hydrograph(tc_min).max() * inch_on_a_square_mile_cuft / (STEP_HOURS * 3600)
    assert peak_cfs == pytest.approx(484 / (2 / 3 * tc_min / 60), rel=0.005)


def test_mse4_is_half_over_just_after_hour_12():
    fallen_in = np.cumsum(runoff_hydrograph([(ACRE, 100)], 1, 1)) * STEP_HOURS * 3600 * 12 / ACRE
    assert fallen_in[round(12.5 / STEP_HOURS)] == pytest.approx(0.7285, abs=0.003)
    assert 12.0 < np.searchsorted(fallen_in, 0.5) * STEP_HOURS < 12.1


@given(st.floats(30, 100), st.floats(0.1, 30), st.floats(1, 600), st.sampled_from(Distribution))
def test_a_hydrograph_holds_the_runoff_volume(number, rain, tc_min, distribution):
    series = runoff_hydrograph([(ACRE, number)], rain, tc_min, distribution)
    retention = 1000 / number - 10
    inches = max(rain - 0.2 * retention, 0) ** 2 / (rain + 0.8 * retention)
    assert series.sum() * STEP_HOURS * 3600 == pytest.approx(inches / 12 * ACRE, rel=0.005, abs=1e-6)
    assert series.min() > -1e-9
    assert max(cfs for _, cfs in plot_points(series)) == pytest.approx(series.max(), abs=0.00501)


@given(st.floats(60, 98), st.floats(3, 200))
def test_a_longer_time_of_concentration_lowers_the_peak(number, tc_min):
    assert (
        runoff_hydrograph([(ACRE, number)], 4, 1.2 * tc_min).max()
        < runoff_hydrograph([(ACRE, number)], 4, tc_min).max()
    )


def test_travel_times():
    def minutes(kind, length_ft, **keys):
        segment = {"type": kind, "length_ft": length_ft, "slope": 0.01, **keys}
        return read_declared_runoff({"flow_pre": [segment]}).site.flow_pre[0].minutes(3.6)

    # 0.007 (0.24 x 100)^0.8 / (3.6^0.5 x 0.01^0.4) = 0.296 h
    assert minutes("sheet", 100, n=0.24) / 60 == pytest.approx(0.296, abs=0.001)
    # 1,400 ft at 1.61 and at 2.03 ft/s
    assert minutes("shallow", 1400, surface="unpaved") == pytest.approx(14.46, abs=0.01)
    assert minutes("shallow", 1400, surface="paved") == pytest.approx(11.48, abs=0.01)
    # 1.49 x 8^(2/3) x 0.01^0.5 / 0.149 = 4 ft/s
    assert minutes("channel", 2400, n=0.149, area_sqft=80, wetted_perimeter_ft=10) == pytest.approx(10)


def command(**changes):
    options = {"acres": "2", "cn": "80", "tc": "10", "rain": "5"} | changes
    return ["runoff", *(f"--{name.replace('_', '-')}={value}" for name, value in options.items())]


def test_the_calculator_prints_the_same_figures_both_ways(capsys):
    assert main([*command(), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["runoff_in"], figures["volume_cuft"], figures["distribution"]) == (2.89, 21_002, "mse4")
    assert main(command()) == 0
    shown = capsys.readouterr().out
    assert "21,002 cu ft" in shown and f"{figures['peak_cfs']:.2f} cfs" in shown


@pytest.mark.parametrize(
    ("option", "allowed", "refused"),
    [
        ("cn", "30", "29.9"),
        ("cn", "100", "100.1"),
        ("tc", "1", "0.9"),
        ("tc", "600", "601"),
        ("rain", "0", "-0.1"),
        ("rain", "30", "nan"),
        ("acres", "0.001", "0"),
        ("acres", "16,000", "43560"),
        ("impervious_acres", "2", "2.1"),
    ],
)
def test_the_calculator_refuses_input_out_of_range(option, allowed, refused, capsys):
    assert main(command(**{option: allowed})) == 0
    assert main(command(**{option: refused})) == 1
    assert refused in capsys.readouterr().err.replace(",", "")
