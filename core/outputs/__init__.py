"""A Review in; a page, letter, table or sheet out."""
