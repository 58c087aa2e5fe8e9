"""What SegFormer did, for people to read: a caption for each step, and the figure of its attention."""
