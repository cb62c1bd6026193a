"""One rule for whether a plan's units or scale are borne out, and the evidence for it."""
