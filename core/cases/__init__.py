"""A case in the register: its rounds, state, deadlines and open items."""
