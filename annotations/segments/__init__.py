"""A project's segments across its essays: listing, searching and comparing them."""
