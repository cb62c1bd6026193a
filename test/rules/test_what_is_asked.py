"""What each standard asks, what waits for the reviewer, and what is not asked because it cannot matter."""

from datetime import date

import pytest
from sites import box, lots, patch, reviewed, status, surface

from planreview.core.model.findings import Action, Decision, Status
from planreview.core.model.plan import Feature
from planreview.core.reviewing.applicant_text import standard_text
from planreview.core.reviewing.citations import describe_duty
from planreview.core.reviewing.quick_answers import quick_answers
from planreview.core.reviewing.relevance import inputs_to_request
from planreview.core.rules.variance import can_be_varied

PARKING = {"disturbed": patch(30_000), "proposed": (surface(patch(25_000)),)}
STORE = {"existing_use": "commercial", "proposed_use": "commercial"}
FARM = {"existing_use": "agricultural", "proposed_use": "agricultural"}
TWO = box(0, 0, 250, 400), box(250, 0, 500, 400)
SPARED = ("rate_control", "infiltration")


def decided(rule, action, becomes=None, basis=None):
    return [Decision(rule, action, becomes, "A", date(2026, 1, 5), "Seen.", basis or {})]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("erosion_standards", ["gully", "5 tons per acre per year", "outlet"]),
        ("sediment_control", ["80%", "5 microns", "40%", "20 microns"]),
        ("oil_grease", ["0.5 in"]),
        ("rate_control", ["no higher than before", "100", "soil group"]),
        ("stable_outlets", ["without eroding"]),
        ("infiltration", ["90%", "2%"]),
        ("thermal_control", ["cool the runoff"]),
    ],
)
def test_a_letter_states_each_standard_once(rule, words):
    cold = {"thermal_watersheds": [Feature(box(-900, -900, 900, 900))]}
    review = reviewed(**PARKING, proposed_use="commercial", reference=cold)
    finding = review.finding(rule)
    text = standard_text(review, finding)
    assert all(word in text for word in words)
    assert text.count(describe_duty(review, finding.clause)) == 1
    assert "2017" not in text


def test_the_offices_figures_and_its_official_text_win(tmp_path):
    text = tmp_path / "text.csv"
    text.write_text("id,text\n14.12(2)(c),Hold every peak.\n14.12(2)(a),Sediment control.\n")
    review = reviewed(**PARKING, office={"official_text": str(text), "thresholds": {"sediment_new_pct": 85}})
    assert describe_duty(review, "14.12(2)(c)") == 'The ordinance says: "Hold every peak."'
    assert "85%" in describe_duty(review, "14.12(2)(a)")
    caveats = {clause.citation: clause.caveat for clause in review.clauses}
    assert ("2017" in caveats["14.12(2)(c)"], "2017" in caveats["14.12(2)(e)"]) == (False, True)


@pytest.mark.parametrize(
    ("claim", "waiting", "seen"),
    [
        ("statute", ("unknown", "unknown", "flag"), ("exempt", "exempt", "exempt")),
        ("shoreland_permit", ("unknown", "required", "flag"), ("exempt", "required", "flag")),
    ],
)
def test_a_claim_on_a_document_waits_until_the_reviewer_has_seen_it(claim, waiting, seen):
    def outcome(*decision):
        decisions = decided(f"exemption_{claim}", *decision) if decision else ()
        review = reviewed(box(0, 0, 200, 150), **STORE, exemptions=[claim], decisions=decisions)
        return *review.permits.values(), status(review, "five_foot_strip")

    assert outcome() == waiting
    assert outcome(Action.CONFIRM) == outcome(Action.OVERRIDE, Status.EXEMPT) == seen
    assert outcome(Action.CONFIRM, None, {"computed_result": "exempt None"}) == waiting
    assert outcome(Action.OVERRIDE, Status.DOES_NOT_APPLY) == ("required", "required", "flag")


@pytest.mark.parametrize("claim", ["statute", "shoreland_permit"])
@pytest.mark.parametrize(("area", "expected"), [(4000, "does_not_apply"), (4001, "flag")])
def test_no_document_is_asked_for_where_there_is_no_permit_to_lift(claim, area, expected):
    assert status(reviewed(patch(area), exemptions=[claim]), f"exemption_{claim}") == expected


@pytest.mark.parametrize(("area", "is_asked"), [(43_559, False), (43_560, True), (43_561, True)])
def test_a_conservation_practice_of_an_acre_is_asked_for_its_soil_loss(area, is_asked):
    review = reviewed(patch(area), exemptions=["conservation_practice"], **FARM)
    assert review.permits["erosion"] == "exempt"
    assert inputs_to_request(review) == ["declared_soil_loss"] * is_asked


def test_a_small_practice_in_a_larger_plan_may_still_have_to_meet_the_standards():
    larger = decided("common_plan", Action.ANSWER, Status.APPLIES)
    review = reviewed(patch(5000), exemptions=["conservation_practice"], decisions=larger, **FARM)
    assert status(review, "erosion_standards") == "unknown"


@pytest.mark.parametrize(
    ("second_lot", "name", "expected"),
    [
        ((), "2", "unknown"),
        ((), "Outlot 1", "exempt"),
        ((surface(patch(400, west=270), "roof", connected=False),), "2", "exempt"),
        ((surface(patch(9999, west=270), connected=False),), "2", "unknown"),
        ((surface(patch(10_000, west=270), connected=False),), "2", "exempt"),
    ],
)
def test_a_survey_maps_empty_lot_will_be_built_on(second_lot, name, expected):
    drawn = Feature(TWO[0], {"lot": "1"}), Feature(TWO[1], {"lot": name})
    proposed = (surface(patch(2000), "roof"), *second_lot)
    project = {"plan": lots(*TWO) | {"drawn_lots": drawn}, "proposed": proposed, "csm": True}
    assert status(reviewed(**project, proposed_use="commercial"), "infiltration") == expected
    on_a_built_site = reviewed(**project, **STORE)
    assert {status(on_a_built_site, rule) for rule in SPARED} == {expected}
    assert any("lots will add" in remark for remark in on_a_built_site.fee.remarks) == (expected == "unknown")


def test_a_lot_with_an_old_building_is_not_empty_unless_that_is_removed():
    def infiltration(removed):
        old = (surface(patch(2000), "roof", built="1990", removed=removed),)
        return status(reviewed(existing=old, csm=True, **STORE), "infiltration")

    assert (infiltration(False), infiltration(True)) == ("exempt", "unknown")


def test_a_survey_map_for_homes_is_still_not_a_plat():
    review = reviewed(plan=lots(*TWO), csm=True, proposed_use="one_two_family")
    assert set(review.permits.values()) == {"not_triggered"}
    assert not inputs_to_request(review)


@pytest.mark.parametrize(
    ("area", "built", "expected"),
    [
        (19_999, "2004", "exempt"),
        (20_000, "2004", "flag"),
        (50_000, "2004", "flag"),
        (50_000, "1990", "exempt"),
    ],
)
def test_dredging_is_treated_as_re_roofing_is(area, built, expected):
    existing = (surface(patch(area, west=250), "roof", built=built),)
    for proposed in ((), (surface(patch(400, west=250), "roof"),)):
        review = reviewed(patch(5000), existing=existing, proposed=proposed, **STORE)
        assert {status(review, rule) for rule in SPARED} == {expected}


@pytest.mark.parametrize("existing", [None, (surface(patch(30_000, west=250), "roof"),)])
@pytest.mark.parametrize(("use", "permit"), [("one_two_family", "unknown"), ("commercial", "required")])
def test_a_trench_is_not_asked_about_roofs(existing, use, permit):
    review = reviewed(patch(5000), existing=existing, existing_use=use, declared_soil_loss=1)
    assert (review.permits["stormwater"], status(review, "stormwater_cumulative_impervious")) == (
        permit,
        "flag",
    )
    assert not review.finding("stormwater_cumulative_impervious").remedy
    assert [answer.key for answer in quick_answers(review, "stormwater_cumulative_impervious")] == ["covered"]
    assert not {"impervious_existing", "built"} & set(inputs_to_request(review))
    assert "green_infrastructure" not in [item.topic for item in review.guidance]
    assert permit == "unknown" or {status(review, rule) for rule in SPARED} == {"flag"}


def test_a_shed_is_asked_about_them():
    review = reviewed(existing=None, existing_use="other", proposed=(surface(patch(1), "roof"),))
    assert inputs_to_request(review) == ["impervious_existing"]


@pytest.mark.parametrize(
    ("kinds", "commercial", "other"),
    [
        ((), "does_not_apply", "does_not_apply"),
        (("walk", "patio"), "does_not_apply", "does_not_apply"),
        (("walk", "pavement"), "applies", "flag"),
        (("permeable_approved",), "applies", "flag"),
        (("roof",), "applies", "flag"),
        (("unspecified",), "applies", "flag"),
        (None, "applies", "flag"),
    ],
)
def test_oil_and_grease_is_not_asked_of_dredging_or_a_sidewalk(kinds, commercial, other):
    proposed = kinds and tuple(surface(patch(400, south=20 + 5 * n), kind) for n, kind in enumerate(kinds))
    for use, expected in (("commercial", commercial), ("institutional", other)):
        review = reviewed(patch(5000), proposed=proposed, existing_use=use, proposed_use=use)
        assert status(review, "oil_grease") == expected


def test_empty_commercial_lots_are_asked_for_oil_and_grease():
    assert status(reviewed(csm=True, proposed_use="commercial"), "oil_grease") == "applies"


def test_with_no_stormwater_permit_nothing_is_asked_for_its_standards():
    review = reviewed(
        box(20, 20, 60, 60), plan=lots(box(0, 0, 100, 140)), existing=None, proposed=None, existing_use=None
    )
    assert (review.permits["stormwater"], inputs_to_request(review)) == ("not_triggered", [])


def test_a_variance_is_offered_on_a_standard_and_not_on_arithmetic():
    review = reviewed(**PARKING, declared_disturbed_sqft=9000, declared_soil_loss=9)
    offered = {finding.rule for finding in review.findings if can_be_varied(finding)}
    assert {"soil_loss", "infiltration", "rate_control"} <= offered
    assert (status(review, "declared_areas"), "declared_areas" in offered) == ("flag", False)


def test_the_fee_has_no_line_for_no_area():
    assert len(reviewed(plat=True, disturbed=patch(0), declared_disturbed_sqft=0).fee.lines) == 1
    old = (surface(patch(2000), built="1990"),)
    rebuilt = reviewed(patch(5000), existing=old, proposed=old, **STORE)
    assert rebuilt.fee.lines[-1].label == "2,000 replaced sq ft impervious at $0.016"
