"""What the benchmarks share: options, corpora, timing, tables, and starting a server or a browser."""
