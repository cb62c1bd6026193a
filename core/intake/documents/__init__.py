"""What an applicant or a clerk writes: applications, their tables and pond models."""
