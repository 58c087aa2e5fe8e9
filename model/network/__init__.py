"""The SegFormer network, in the order of the paper. Start with `segformer.py`."""
