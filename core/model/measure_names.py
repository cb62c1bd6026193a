"""The measures of a review, in the words that every output uses."""

# Each measure's label and unit.
MEASURES = {
    "site_sqft": ("Site", "sq ft"),
    "disturbed_sqft": ("Disturbed", "sq ft"),
    "disturbed_off_site_sqft": ("Disturbed off the site", "sq ft"),
    "strip_sqft": ("Disturbed in the property-line strip", "sq ft"),
    "strip_interior_sqft": ("Of that, only between the site's own lots", "sq ft"),
    "strip_off_site_sqft": ("Disturbed in the strip, off the site", "sq ft"),
    "impervious_proposed_sqft": ("Impervious proposed", "sq ft"),
    "impervious_new_sqft": ("Impervious new", "sq ft"),
    "impervious_replaced_sqft": ("Impervious replaced", "sq ft"),
    "impervious_cumulative_sqft": ("Impervious cumulative since 2001", "sq ft"),
    "impervious_undated_sqft": ("Impervious with no date that tells", "sq ft"),
    "earthwork_cy": ("Cut plus fill", "cu yd"),
    "longest_drive_ft": ("Longest new drive", "ft"),
    "channel_disturbed_ft": ("Open channel disturbed", "ft"),
    "cold_water_distance_ft": ("Distance to a trout stream", "ft"),
    "disturbed_in_closed_watershed_sqft": ("Disturbed in a closed watershed", "sq ft"),
    "unprotected_sqft": ("Disturbed, with runoff that nothing catches", "sq ft"),
    "slope_above_barrier_ft": ("Longest slope above a sediment barrier", "ft"),
    "worst_slope_pct": ("Most erosive slope", "%"),
    "worst_slope_ft": ("Length of that slope", "ft"),
    "channel_velocity_fps": ("Greatest velocity in a channel", "ft/s"),
    "channel_shear_psf": ("Greatest shear in a channel", "lb/sq ft"),
}
# Most reviews lack the inputs for these, so each has a row only where it is known.
OPTIONAL_MEASURES = frozenset(
    ("unprotected_sqft", "slope_above_barrier_ft", "worst_slope_pct", "worst_slope_ft")
) | {"channel_velocity_fps", "channel_shear_psf"}
# The impervious ledger shows these, so the table of measures leaves them out.
LEDGER_MEASURES = frozenset(
    f"impervious_{part}_sqft" for part in ("proposed", "new", "replaced", "cumulative", "undated")
)
