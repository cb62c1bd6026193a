"""Letters to the applicant, as Word files made from a template that the office can change."""
