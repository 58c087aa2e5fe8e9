"""Tests of the benchmarks. They stand apart from tests/, so that neither folder imports the other."""
