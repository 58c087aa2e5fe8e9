"""`python -m segformer`, where PyTorch waits only a second for another process, and the first encodes for longer."""

import os
import time
from datetime import timedelta

from torch.distributed import distributed_c10d

from segformer.cli.main import main
from segformer.model.training import run


def slowly(*args, new_learner=run.new_learner, **kwargs):
    time.sleep(2 * (os.environ["RANK"] == "0"))
    return new_learner(*args, **kwargs)


if __name__ == "__main__":
    distributed_c10d._get_default_timeout = lambda _: timedelta(seconds=1)
    run.new_learner = slowly
    main()
