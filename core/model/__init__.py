"""The frozen types that the other folders pass around."""
