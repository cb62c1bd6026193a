"""Routing, against other programs' results, closed forms and the conservation of volume."""

import copy
import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import PchipInterpolator

from planreview.cli.main import main
from planreview.core.base.errors import CanceledError, InputError
from planreview.core.base.keys import toml_key_namer
from planreview.core.base.progress import Progress
from planreview.core.hydrology.ponds.level_pool import STEP_SECONDS, build_stage_table
from planreview.core.hydrology.ponds.reading import read_pond_model
from planreview.core.hydrology.ponds.routing import route_free_outlets, route_model, routing_cautions
from planreview.core.hydrology.rainfall import Distribution, cumulative_rainfall, load_table
from planreview.core.intake.documents.pond_model import parse_table_text
from planreview.core.jobs.route import route_file

PUBLISHED = Path(__file__).parent / "published/ponds"
EXPECTED = list(csv.DictReader((PUBLISHED / "expected.csv").read_text().splitlines()))
ORIFICE = {"type": "orifice", "invert_ft": 100, "diameter_in": 6}
PIPE = {"type": "culvert", "invert_ft": 100, "diameter_in": 24, "length_ft": 100, "n": 0.013, "ke": 0.5}


def tank(sqft=1000, **more):
    return {"storage": [{"areas": [[100, sqft], [110, sqft]]}], **more}


def model_of(ponds, inflow=((0, 1), (1, 1), (1.005, 0)), **more):
    storms = {"s": {"inflow": {next(iter(ponds)): inflow}}}
    return read_pond_model({"storms": storms, "ponds": ponds, **more}, toml_key_namer("m.toml"))


def outlet(**keys):
    return model_of({"a": tank(outlets={"o": keys})}).ponds["a"].outlets["o"]


@pytest.mark.parametrize("name", sorted({row["model"] for row in EXPECTED}))
def test_other_programs_results(name):
    storms = route_file(PUBLISHED / f"{name}.toml").storms
    for row in (row for row in EXPECTED if row["model"] == name):
        ours, theirs = storms[row["storm"]][row["node"]][row["figure"]], json.loads(row["value"])
        if row["source"] == "rule":
            assert ours is theirs, row
        else:
            assert ours == pytest.approx(theirs, abs=float(row["tolerance"])), row


OUTLETS = st.sampled_from(
    [
        ORIFICE,
        {**ORIFICE, "invert_ft": 98},
        {**ORIFICE, "type": "grate", "invert_ft": 102, "diameter_in": 30},
        {**PIPE, "outlet_invert_ft": 99.9},
        {"type": "sharp_weir", "invert_ft": 101, "length_ft": 0.5},
        {"type": "broad_weir", "invert_ft": 103, "length_ft": 12, "breadth_ft": 6},
        {"type": "v_notch", "invert_ft": 100.5, "angle_deg": 60},
        {"type": "rating", "flows": [[101, 0], [102, 3], [108, 5]]},
    ]
)
PONDS = st.builds(
    lambda bottom, top, voids, outlets, start, loss: {
        "storage": [{"areas": [[100, bottom], [110, top]], "voids": voids}],
        "outlets": {f"o{number}": one for number, one in enumerate(outlets)},
        "start_ft": start,
        "exfiltration_in_hr": loss,
    },
    st.floats(0, 20_000),
    st.floats(100, 40_000),
    st.floats(0.3, 1),
    st.lists(OUTLETS, max_size=3),
    st.floats(100, 101),
    st.floats(0, 4),
)


@given(st.lists(PONDS, min_size=1, max_size=3), st.floats(0.1, 20), st.integers(55, 98), st.floats(1, 9))
def test_what_rains_is_let_out_soaks_in_or_stays(ponds, acres, number, rain_in):
    chain = {
        f"p{n}": {**pond, "to": f"p{n + 1}" if n + 1 < len(ponds) else "out"} for n, pond in enumerate(ponds)
    }
    area = {"acres": acres, "cn": number, "tc_min": 12, "to": "p0"}
    whole = {"storms": {"s": {"rain_in": rain_in}}, "subcatchments": {"a": area}, "junctions": {"out": {}}}
    model = read_pond_model({**whole, "ponds": chain}, toml_key_namer("m.toml"))
    flows = route_free_outlets(
        model, model.storms["s"], {name: build_stage_table(p) for name, p in model.ponds.items()}
    )

    def cuft(cfs):
        return (cfs[:-1] + cfs[1:]).sum() / 2 * STEP_SECONDS

    retention = 1000 / number - 10
    excess = max(rain_in - 0.2 * retention, 0)
    shed = acres * 3630 * excess**2 / (excess + retention)
    accounted = cuft(flows["out"].outflow)
    for name, pond in model.ponds.items():
        stages, indication = flows[name].pool.stages, flows[name].pool.indication_cfs
        first, last = pond.cuft(stages.at(indication[[0, -1]], stages.level_ft))
        accounted += cuft(stages.at(indication, stages.exfiltration_cfs)) + last - first
    assert accounted == pytest.approx(shed, rel=1e-4, abs=2)


def test_a_linear_reservoir_follows_its_closed_form():
    rated = tank(3600, outlets={"o": {"type": "rating", "flows": [[100, 0], [110, 10]]}})
    routed = route_model(model_of({"a": rated}, [[0, 5], [1, 5]]))["s"]["a"]
    assert routed.peak_out_cfs == pytest.approx(5 * (1 - math.exp(-1)), abs=0.015)


def test_a_peak_that_comes_days_after_the_storm_is_waited_for():
    slow = {"o": {"type": "rating", "flows": [[100, 0], [110, 1]]}}  # empties by 1/e in 100 hours
    model = model_of(
        {"a": tank(36_000, outlets=slow, to="b"), "b": tank(36_000, outlets=slow)}, [[0, 50], [1, 50]]
    )
    lower = route_free_outlets(
        model, model.storms["s"], {n: build_stage_table(p) for n, p in model.ponds.items()}
    )["b"]
    assert lower.outflow.max() == pytest.approx(0.5 / math.e, rel=0.01)
    assert lower.outflow.argmax() * STEP_SECONDS / 3600 == pytest.approx(100.5, abs=0.5)


@pytest.mark.parametrize(("top_ft", "overtopped"), [(103.6, True), (103.62, False)])
def test_overtopping(top_ft, overtopped):
    """3,609 cu ft enter a tank of 1,000 sq ft with no outlet."""
    nodes = route_model(model_of({"a": tank(top_ft=top_ft, to="j")}, junctions={"j": {}}))["s"]
    assert nodes["a"].overtopped is overtopped
    assert (nodes["a"].peak_in_cfs, nodes["a"].peak_elevation_ft) == (1, None if overtopped else 103.61)
    assert nodes["j"].peak_out_cfs == (None if overtopped else 0)


def test_the_end_of_a_rating_is_a_top():
    rated = tank(outlets={"o": {"type": "rating", "flows": [[100, 0], [101, 0.1]]}})
    assert route_model(model_of({"a": rated}))["s"]["a"].overtopped


@pytest.mark.parametrize(
    ("device", "limit_ft"),
    [(ORIFICE, 100), ({**PIPE, "outlet_invert_ft": 95}, 97), ({**PIPE, "outlet_invert_ft": 99.5}, 100)],
)
@pytest.mark.parametrize("above_ft", [-0.01, 0, 0.01])
def test_tailwater(device, limit_ft, above_ft):
    routed = route_model(model_of({"a": tank(outlets={"o": device}, tailwater_ft=limit_ft + above_ft)}))["s"][
        "a"
    ]
    assert (routed.tailwater, routed.peak_out_cfs is None) == (above_ft > 0, above_ft > 0)


def test_water_backs_up_through_a_junction_and_nothing_below_is_cleared():
    ponds = {"a": tank(outlets={"o": ORIFICE}, to="j"), "b": tank()}
    nodes = route_model(model_of(ponds, junctions={"j": {"to": "b"}}))["s"]
    assert (nodes["a"].drowned, nodes["b"].overtopped, nodes["b"].peak_in_cfs) == (("o",), None, None)


def test_a_narrow_weir_never_stops_flowing_and_is_pointed_out():
    slot = {"type": "sharp_weir", "invert_ft": 100, "length_ft": 0.1}
    assert outlet(**slot).cfs(np.array([104.0])) == pytest.approx([3.27 * 0.05 * 8])
    model = model_of({"a": tank(outlets={"o": slot}, start_ft=101, exfiltration_in_hr=0.5)})
    claims, separation, weir = routing_cautions(model, route_model(model))
    assert "Table 2" in separation
    assert "101.00 ft and loses 0.5 in/hr to the ground is the applicant's claim" in claims
    assert "held at half" in weir


def test_outlet_velocity_is_at_normal_depth_when_steep_and_critical_depth_when_flat():
    half_full_sqft = math.pi / 2
    manning = 1.486 / 0.013 * 0.5 ** (2 / 3) * math.sqrt(0.04)
    steep = outlet(**PIPE, outlet_invert_ft=96, count=2)
    assert steep.outlet_ft_per_s(2 * manning * half_full_sqft) == pytest.approx(manning, rel=0.001)
    critical, flat = math.sqrt(32.2 * half_full_sqft / 2), outlet(**PIPE, outlet_invert_ft=100)
    assert flat.outlet_ft_per_s(critical * half_full_sqft) == pytest.approx(critical, rel=0.001)
    assert flat.outlet_ft_per_s(60) == pytest.approx(60 / math.pi, rel=0.002)


def test_rain_is_filled_in_as_scipy_would():
    hours, mse4, _ = load_table("rainfall.csv").T
    theirs = PchipInterpolator(hours, mse4)(np.linspace(0, 24, 4801))
    assert cumulative_rainfall(Distribution.MSE4) == pytest.approx(theirs, abs=1e-12)
    uneven = ((0, 0), (1, 0), (1.5, 0.6), (4, 0.6), (5.5, 0.7), (6, 1))
    theirs = PchipInterpolator(*zip(*uneven, strict=True))(np.linspace(0, 6, 1201))
    assert cumulative_rainfall(uneven) == pytest.approx(theirs, abs=1e-12)


GOOD = {
    "storms": {"2": {"rain_in": 2.84}},
    "subcatchments": {"lot": {"acres": 1, "cn": 80, "tc_min": 10, "to": "a"}},
    "ponds": {"a": tank(outlets={"o": ORIFICE}, to="j")},
    "junctions": {"j": {}},
}


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("weighting", "area", "weighting is 'area'. Give one of cn, q"),
        ("reaches", {"r": {}}, "reaches cannot be routed. Join its two ends"),
        ("storms", None, "storms is missing. Add one"),
        ("storms.2.rain_in", None, "storms.2.rain_in is missing"),
        ("storms.2.distribution", "type3", "storms.2.distribution is 'type3'"),
        ("storms.2.distribution", [[0, 0], [24, 0.5]], "does not rise from 0"),
        ("storms.2.inflow", {"b": [[0, 0], [1, 1]]}, "storms.2.inflow names 'b'"),
        ("subcatchments.lot.to", "A", "lot.to names 'A', which is no pond or junction. Did you mean 'a'"),
        ("subcatchments.lot.cn", 101, "lot.cn is 101, which is out of range"),
        ("subcatchments.lot.tc_min", math.nan, "lot.tc_min is missing"),
        ("subcatchments.lot.parts", [[1, 98]], "lot.parts is given together with acres"),
        ("junctions.j.to", "a", "makes a loop: "),
        ("junctions.a", {}, "junctions.a has the same name as m.toml: ponds.a"),
        ("ponds.a.top", 105, "unknown key, 'top'. Did you mean"),
        ("ponds.a.top_ft", 4, "top_ft ends at 4, no higher than the pond's bottom"),
        ("ponds.a.start_ft", 111, "start_ft is 111, outside the pond"),
        ("ponds.a.storage", [{"areas": [[101, 5], [100, 9]]}], "storage[1].areas[2] has 100 after 101"),
        ("ponds.a.storage", [{"areas": [[100, 5], [101]]}], "areas[2] is not two numbers"),
        ("ponds.a.storage", [{"areas": [[100, 5], [101, 5]], "voids": 40}], "40% is 0.4"),
        ("ponds.a.outlets.o.type", "pump", "o.type is 'pump'"),
        ("ponds.a.outlets.o.invert_ft", 2, "outlets.o begins at 2, far below"),
        ("ponds.a.outlets.o.count", 1.5, "o.count is 1.5. Give a whole number"),
        ("ponds.a.outlets.o.width_in", 4, "o.diameter_in is given together with width_in"),
        ("ponds.a.outlets.o.length_ft", 4, "o.length_ft is not for this type of outlet"),
        ("ponds.a.outlets.o.through", "o", "o.through makes a loop"),
        ("ponds.a.outlets.o.through", "pipe", "o.through names 'pipe'"),
        ("ponds.a.outlets.o", 6, "outlets.o is not a table"),
        ("ponds.a.outlets.w", {"type": "sharp_weir", "top_ft": 9}, "w.top_ft is not for this type"),
        ("declared", {"j": {"peak_elevations_ft": {"2": 1}}}, "is only for a pond"),
    ],
)
def test_a_wrong_model_is_refused_by_its_key(key, value, words):
    inner = wrong = copy.deepcopy(GOOD)
    *path, last = key.split(".")
    for name in path:
        inner = inner[name]
    inner[last] = value
    with pytest.raises(InputError) as refusal:
        read_pond_model(wrong, toml_key_namer("m.toml"))
    assert words in str(refusal.value)


def test_routing_can_be_canceled():
    with pytest.raises(CanceledError):
        route_model(read_pond_model(GOOD, toml_key_namer("m.toml")), Progress(is_canceled=lambda: True))


@pytest.mark.parametrize(
    "text",
    [
        "Elevation\tArea\r\n(feet)\t(sq-ft)\r\n900\t1,200\t\r\n\r\n901.5\t2,400\r\n",
        'elev,area\n900,"1,200"\n901.5,"2,400"',
        "# from the report\n  900   1,200\n901.5 2,400",
    ],
)
def test_rows_as_they_are_saved_or_pasted(text):
    assert parse_table_text(text) == [["900", "1,200"], ["901.5", "2,400"]]


def test_the_command(capsys, tmp_path):
    assert main(["route", str(PUBLISHED / "flags.toml")]) == 0
    assert "no answer  overtopped" in capsys.readouterr().out
    assert main(["route", str(PUBLISHED / "short_tc_one_cover.toml"), "--json"]) == 0
    assert "under 10 minutes in quick." in json.loads(capsys.readouterr().out)["notes"][0]
    (tmp_path / "m.toml").write_text((PUBLISHED / "hydrocad_two_culverts.toml").read_text())
    assert main(["route", str(tmp_path / "m.toml")]) == 1
    assert "'rainfall_type1a.csv', which is not beside the model" in capsys.readouterr().err
