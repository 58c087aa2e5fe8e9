web: exec segformer serve --host ${SEGFORMER_LISTEN:-0.0.0.0} --public --no-worker --no-admin-link
worker: exec segformer worker
release: exec segformer migrate
