"""The formats of the data sets and metrics in research on segmentation."""
