"""Taking areas off a drawing whose layer names do not say which is which."""
