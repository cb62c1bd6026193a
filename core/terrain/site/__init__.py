"""One site's drainage and finished grade."""
