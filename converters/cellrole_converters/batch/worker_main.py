"""A worker process. It reads the pickled work and then one Source after another, and answers each."""

import gc
import os
import pickle
import sys
import threading
from functools import cache
from queue import SimpleQueue
from typing import IO, Any

from cellrole_converters.batch.outcomes import Failure, attempt

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # readers make millions of objects and few cycles


def _listen(pipe: IO[bytes], requests: SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends, and then this process must end too, even in the middle of a file."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _take_standard_input() -> IO[bytes]:
    """Move the pipe to a descriptor of its own, and leave the null device in its place.

    As NumPy and SciPy load, their libraries look at standard input. On Windows that waits for any read of the same pipe
    to end, which here would be never (numpy#24290).
    """
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, sys.stdin.fileno())
    os.close(null)
    return pipe


def main() -> None:
    """Answer requests until the parent closes the pipe."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nothing that the work prints may get among the replies
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(_take_standard_input(), requests), daemon=True).start()
    pickled_work = requests.get()
    load_work = cache(lambda: pickle.loads(pickled_work))
    while True:
        reply = attempt(lambda source: pickle.dumps(load_work()(source), pickle.HIGHEST_PROTOCOL), requests.get())
        pickle.dump(pickle.dumps(reply) if isinstance(reply, Failure) else reply, replies)
        replies.flush()
        gc.collect()
        gc.freeze()  # the modules, the model and the caches stay, and need not be gone through again


if __name__ == "__main__":
    main()
