"""The applicant's own sheets, sent back with our comments and measured shapes as PDF annotations."""
