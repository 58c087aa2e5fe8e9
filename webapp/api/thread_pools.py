"""The API's thread pools, which are separate from the editor's."""

from segformer.webapp.serving.thread_pools import ThreadPool

model_pool = ThreadPool(threads=2, max_waiting=32)
file_pool = ThreadPool(threads=2, max_waiting=8)
quick_pool = ThreadPool(threads=4, max_waiting=1000)
