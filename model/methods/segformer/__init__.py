"""The method SegFormer: runs the network step by step, and keeps what it needs to explain the result."""
