"""One module for each page. Each has a `show(visitor)`, and is listed in `loading.py` and `webapp/navigation.py`."""
