web: segformer serve --host 0.0.0.0 --public --no-worker
worker: segformer worker
