"""One module for each page. Each has a `show(visitor)`, and is listed in `navigation.py` and `lazy_screens.py`."""
