"""Essays and segmentations as plain values; sentence splitting, file formats and metrics."""
