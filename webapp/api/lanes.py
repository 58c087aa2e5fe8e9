"""The API's thread pools, which are separate from the editor's."""

from segformer.webapp.serving.lanes import Lane

model_lane = Lane(threads=2, line=32)
file_lane = Lane(threads=2, line=8)
quick_lane = Lane(threads=4, line=1000)
