"""The keys under which every dataclass is stored, in files, map layers and fingerprints.

A key never changes, since users have it on disk. A bare word is a key, and the field of the same name.

- To rename a field, put its new name after its key: `prints` becomes `prints=fingerprints`.
- To add a field, give it a default and add its name.
- To remove or move a key, add a step to migrations.py.

Until the two agree, importing this module fails. A field with `compare=False` is not stored.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ..model import (
    batch,
    cases,
    comments,
    entries,
    erosion,
    events,
    facts,
    files,
    findings,
    measured,
    notes,
    packet,
    parcel_history,
    plan,
    ponds,
    review,
    runoff,
    sheets,
    soil_loss,
    takeoff,
    terrain,
)

# Among a review's versions.
ENGINE_KEY = "engine"
ENTRY_ENGINE_KEY = "engine of a later entry"

# By the word in an entry's `kind`, which also ends its file's name.
ENTRY_KINDS: Mapping[str, type] = {
    "decision": findings.Decision,
    "checklist": entries.ChecklistMark,
    "date": entries.TypedDate,
    "event": events.Event,
    "comments": entries.CommentNumbers,
    "restated": entries.Restatement,
    "own": comments.ReviewerComment,
    "withdrawn": entries.Withdrawal,
    "case": cases.CaseLink,
}

_KEYS: Mapping[type, str] = {
    # review.json
    review.Review: """
        name reviewed_at located municipality county_jurisdiction facts measures permits permit_reasons fee
        findings guidance notes ledger surfaces strip cold_water readings changed_figures checklist deadlines
        clauses inputs layers_found versions settings figures rules lots terrain runoff taken_off grading
        ponds set_aside journal replaces comments numbers soil_loss swales packet north_as_set""",
    review.Fee: "total complete lines remarks",
    review.FeeLine: "label amount clause link",
    review.Guidance: "topic title status message source",
    review.LedgerRow: "key label sqft",
    review.SurfaceRow: "surface existing_sqft proposed_sqft",
    review.StripRow: "piece side where area_sqft closest_ft x y grade line needs_authorization",
    review.ColdWater: "stream trout_class distance_ft in_thermal_watershed thermal_sqft",
    review.ReadingUsed: "name question clause choice meaning other other_meaning differences",
    review.ChangedFigure: "name label clause county office",
    review.ChecklistItem: "key clause link heading mark shown_by remark reason where",
    review.Deadline: "key label clause link rule event start due",
    review.CitedClause: "citation anchor heading text quoted marks caveat items",
    review.ReviewSettings: """
        submission facts layers units office reference_layers reference_notes takeoff other_cases has_permit
        as_declared""",
    review.PreviousReview: "kept_in reviewed_at changes",
    review.ResultChange: "label earlier later change",
    facts.Facts: """
        project_name permit_number applicant applicant_contact applicant_address copies_to parcel_number
        site_address application_date existing_use proposed_use plat csm lot_allowance_sqft cut_cy fill_cy
        longest_drive_ft channel_disturbed_ft declared_disturbed_sqft declared_new_impervious_sqft
        declared_replaced_impervious_sqft declared_soil_loss declared_stay_on_pct tc_pre_min tc_post_min
        exemptions simplified_plan preliminary_letter late_filing expired_permit permit_revision
        municipal_road_maintenance runoff pond_model applicant_phone applicant_email landowner
        landowner_address landowner_phone landowner_email site_town site_section site_quarter start_date
        stabilization_date cost_estimate form_fee seeks_shoreland_permit earlier_impervious_sqft soil_restored
        soil_loss_worksheet drawn_slope""",
    findings.Finding: """
        rule title clause link status computed_status message value comparison threshold is_offices_threshold
        margin unit needs remedy location quantity to_applicant judgement=judgment kind subject
        declared number basis part_of
        decision variance history""",
    findings.Decision: "rule action status name made_on reason basis changed private terms",
    findings.VarianceTerms: "hardship unique no_harm extent limit limit_source",
    notes.Note: "text prominent area_changed_sqft statement dock_advice",
    files.InputFile: "name sha256 size modified",
    plan.LayerUse: "name file role features crs is_applicants",
    packet.Packet: "documents statements disputed checklist",
    packet.Document: "name file kind title pages first_page sheets problem",
    packet.SheetRef: "file page label",
    packet.SheetTitle: "page number title",
    packet.Statement: "fact text document form_field problem",
    takeoff.Takeoff: "picks placement sheets north_degrees",
    takeoff.Pick: "role id surface built removed connected is_cut fields is_clipped",
    takeoff.Placement: "drawn known parcel_misfit_ft",
    takeoff.SheetPage: "key file number scale lot_sqft match",
    takeoff.Scale: "feet_per_inch at feet snaps lot_sqft is_confirmed is_for_all_views",
    sheets.SheetTakeoff: "sheets error_shares edge_error_ft scale_check scale_in_doubt",
    sheets.SheetUse: "file page feet_per_inch scale_from roles is_scan renderer",
    parcel_history.OtherCase: """
        permit_number title site applied_on issued_on is_on_the_site is_readable added removed
        older_removed shares_parcel added_sqft""",
    parcel_history.PermitRecord: """
        entry permit case plan applicant parcel_number disturbed_sqft kept ended_by version""",
    parcel_history.ParcelHistory: """
        permits permitted omitted misdated_sqft older_removed_sqft related related_ground unreadable
        is_complete elsewhere_sqft""",
    parcel_history.EarlierPermit: "words sqft omitted_sqft elsewhere_sqft",
    terrain.SiteWatershed: """
        id parent test invert_ft outlet_ft depth_ft watershed_sqft pond_sqft storage_cuft at_edge
        outlet_on_road site_lies_in site_sqft disturbed_sqft impervious_sqft site_below_outlet_sqft
        disturbed_below_outlet_sqft impervious_below_outlet_sqft shape inundation outlet""",
    terrain.RunoffPath: """
        length_ft ending share from_disturbed stream_name trout_class watershed_id words line""",
    terrain.Grading: """
        cut_cy fill_cy earthwork_cy covered_share covered_cut_cy covered_fill_cy covered_earthwork_cy
        outside_earthwork_cy existing_slopes proposed_slopes tolerance_ft strip notes""",
    terrain.Slopes: "mean_pct max_pct classes over_12_pct_sqft covered_sqft",
    terrain.SlopeClass: "over_pct up_to_pct sqft",
    terrain.StripGrade: "covered covered_share max_rise_ft max_fall_ft changed_sqft within_house_slope",
    terrain.Drainage: """
        watersheds paths sure why_unsure doubts window disturbed_in_closed_watershed_sqft curve_number
        notes""",
    runoff.RunoffCheck: """
        areas total areas_drawn back_to_2001 site_curve_number_before first_flush_in first_flush_sqft
        first_flush_cuft gaps overlap_sqft left_out_sqft comparisons cap_checks declared_peaks missing notes
        overlap_shape left_out_shape unpaired_peaks compacted_sqft""",
    runoff.AreaRunoff: "name area_sqft before after storms first_flush_cuft shape",
    runoff.Condition: """
        area_sqft patches curve_number pervious_curve_number impervious_sqft max_curve_number tc_min tc_source
        reason""",
    runoff.CoverPatch: "cover soil_group area_sqft curve_number max_curve_number",
    runoff.Storm: "years rain_in before after increase",
    runoff.Flow: "depth_in volume_cuft peak_cfs hydrograph",
    runoff.CoverGap: "area phase reason area_sqft shape",
    runoff.ModelComparison: "area kind label declared ours unit differs phase",
    runoff.CurveNumberCheck: "area declared cap exceeds",
    runoff.DeclaredPeaks: "area years pre_cfs post_cfs released",
    ponds.PondCheck: """
        fault unfilled weighting areas left_out plan_acres other_storms unrouted_years outfalls ponds
        buildings cautions""",
    ponds.ModelArea: "name phase to acres curve_number tc_min from_plan plan_acres plan_curve_number",
    ponds.NonstandardStorm: "years rain_in design_in is_mse4",
    ponds.Outfall: "name storms before after routed",
    ponds.OutfallStorm: "years before after routed as_drawn_cfs is_tested",
    ponds.Peak: "ours declared differs",
    ponds.RoutedPond: """
        name to start_ft top_ft ceiling_ft undrained_ft is_buried storms devices rating inflow outflow
        settling drawn why_not_drawn voids_cuft""",
    ponds.PondStorm: "years inflow_cfs outflow level storage_cuft freeboard_ft overtopped drowned",
    ponds.OutletDevice: "name words invert_ft through is_culvert discharges",
    ponds.Discharge: "years cfs ft_per_s",
    ponds.Settling: "pool_ft pool_sqft is_as_drawn outflow_cfs microns needed",
    ponds.DrawnPond: """
        bottom_ft spill_ft overflow_ft spills_early stages compared is_short rerouted flood_sqft
        flood_off_site_sqft flood_to_line_ft shape flood""",
    ponds.PondStage: "level_ft modelled_sqft=modeled_sqft drawn_sqft modelled_cuft=modeled_cuft drawn_cuft",
    ponds.BuildingLevel: """
        name lowest_opening_ft pond flood_ft above_flood_ft distance_ft lowest_ground_ft is_named is_new
        is_placed shape""",
    soil_loss.SoilLoss: """
        fault source method soil_class periods soil_loss discharge declared year curve steepest limit cover_by
        passing_practices grown_on mapped_soil drawn_slope""",
    soil_loss.LossPeriod: """
        begin end cover slope_pct length_ft practice k c ls declared share_pct soil_loss discharge""",
    soil_loss.Slope: "slope_pct length_ft ls shape",
    soil_loss.MappedSoil: "name k soil_class",
    soil_loss.Swale: """
        name problem is_faulty flow_cfs slope_pct depth_ft velocity_fps shear_psf bank_ft allowed_psf assumed
        shape""",
    # measured.json
    measured.Lot: "name site_sqft disturbed_sqft strip_sqft impervious_proposed_sqft allowance_sqft is_empty",
    measured.Measurements: """
        located sent site disturbed disturbed_off_site_sqft ledger strip drive channel mapped_layers
        municipalities closed thermal floodplain trout shores drainage in_dem_watersheds grading runoff
        taken_off lots marked_permeable if_permeable_counts history neighbours=neighbors
        soil_loss swales ponds as_declared prints=fingerprints size_doubt site_runoff entrance""",
    measured.ImperviousLedger: """
        existing before_cutoff since_cutoff undated proposed new replaced removed approved_permeable standing
        connected cumulative existing_by_kind proposed_by_kind undated_standing_sqft undated_removed_sqft
        older_removed_sqft beyond_limits disturbed_or_paved_sqft notes ground_sqft""",
    measured.Strip: "on_site_sqft off_site_sqft interior_sqft pieces shape property_lines",
    measured.StripPiece: "number side where area_sqft closest_ft x y shape line is_entrance",
    measured.Length: "feet shape exact",
    measured.Municipality: "name kind",
    measured.Overlap: "shape site_sqft disturbed_sqft names mapped",
    measured.Nearest: "within_ft mapped distance_ft line name trout_class",
    measured.PermeableAlternative: "ledger lots runoff drainage ponds",
    measured.Parcel: "number address",
    erosion.SiteRunoff: """
        grade uncaught_sqft held_sqft exits worst_slope longest_run_ft overlong_runs loads traps caught
        uncaught""",
    erosion.SlopeRun: "length_ft slope_pct grade where shape",
    erosion.RunoffExit: "area_sqft length_ft where reaches fence_ends direction shape course",
    erosion.BarrierLoad: "area_sqft is_steered grade where shape",
    erosion.TrapLoad: "area_sqft drains_sqft is_whole where shape soil",
    erosion.RoadEntrance: "road has_pad where shape",
    # The entries in decisions/, beside findings.Decision
    comments.ReviewerComment: "key text name made_on title clause pin state reason sheet",
    entries.ChecklistMark: "key mark name made_on reason shown_by",
    entries.TypedDate: "event when name",
    entries.CommentNumbers: "numbers letter reply_by",
    entries.CommentNumber: "key number title clause declared",
    entries.Restatement: "rule was now confirmed",
    entries.Withdrawal: "entry name made_on reason",
    events.Event: """
        step when name made_on reason amount party address means at order purposes observations found_problems
        correct_by conditions inspect_every_days start_on stabilize_by expires_on left_open approved
        entered_on files""",
    events.RoundTerms: """
        name plan kept_in applied_on permits fee late_surcharge is_revision start_on stabilize_by
        documents""",
    cases.CaseLink: "own ours theirs is_joined our_events their_events name made_on reason",
    events.Observation: "subject is_sound note",
    # A batch's batch.json and .batch-stamp.json
    batch.BatchRecord: "folders finished reviewed refused rows_without_submission summary_sha256 waiting",
    batch.BatchStamp: "made_from review outputs own_facts lapsed",
    # The register's index
    cases.RoundLinks: """
        folder id typed_number number plan follows title applicant ground parcels applied_on first_entry
        closing closed_on settled was_grouped_loosely""",
    cases.Round: """
        folder title problem permit_number applicant parcel_number site_address plan follows reviewed_at
        applied_on stage needs_permit county periods identity terms events withdrawn
        town reviewer letter counts_by_statute holidays""",
    cases.LetterSent: "sent_on reply_by is_deficiency",
}


class UndeclaredKeyError(Exception):
    """A fault in the code. It is no ValueError or TypeError, which readers take for a damaged file."""


def fields_by_key(kind: type) -> Mapping[str, str]:
    """The name of the field that each of a stored class's keys holds."""
    if kind not in _FIELDS_BY_KEY:
        raise UndeclaredKeyError(f"To store {kind.__name__}, declare its keys in core/store/keys.py.")
    return _FIELDS_BY_KEY[kind]


def _parse_keys(kind: Any, declaration: str) -> dict[str, str]:
    names = {key: name or key for key, _, name in (word.partition("=") for word in declaration.split())}
    declared, actual = sorted(names.values()), sorted(field.name for field in fields(kind) if field.compare)
    if declared != actual:
        raise UndeclaredKeyError(
            f"{kind.__name__} does not match its keys in core/store/keys.py. "
            f"Keys with no field: {sorted({*declared} - {*actual})}. "
            f"Fields with no key: {sorted({*actual} - {*declared})}. "
            "For a renamed field, keep the key and write key=new_name."
        )
    return names


_FIELDS_BY_KEY = {kind: _parse_keys(kind, declaration) for kind, declaration in _KEYS.items()}
