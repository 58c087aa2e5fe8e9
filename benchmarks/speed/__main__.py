"""Measures time and memory. docs/benchmarks.md has the results."""

from benchmarks.harness.commands import command_line, run
from benchmarks.speed import campaign, chunkers, editing, growth, memory, rivals, segmenting, segments, visit

app = command_line(
    __doc__,
    *(rivals.rivals, chunkers.chunkers, segmenting.interfaces, segmenting.bare_encoder, segmenting.long_essay),
    *(visit.start, visit.click, editing.editor, editing.busy_server, campaign.pages, campaign.saves),
    segments.segments,
    *(growth.growth, growth.awkward_inputs, memory.server_memory, memory.import_export, memory.oversized_files),
)

if __name__ == "__main__":
    run(app)
