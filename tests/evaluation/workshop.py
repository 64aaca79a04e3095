"""Spreads work over the cores, and remembers what is slow to compute."""

import concurrent.futures
import functools
import hashlib
import multiprocessing
import os
import pathlib
import pickle

import numpy as np

_task = None


def _run(index):
    function, items = _task
    return function(items[index])


def in_parallel(function, items, jobs=None):
    """Like map. The workers are forked, so neither the function nor the items need pickling."""
    global _task
    outer, _task = _task, (function, list(items))
    jobs = jobs or int(os.environ.get("QUELL_JOBS", os.cpu_count()))
    try:
        with concurrent.futures.ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
            return list(pool.map(_run, range(len(_task[1]))))
    finally:
        _task = outer  # a worker may have called this, and has more of its own items to do


def on_a_copy(function):
    """Calls it in a forked process, so that what it changes stays as it was here."""
    [result] = in_parallel(lambda _: function(), [None], jobs=1)
    return result


def cached(function):
    """Keeps results on disk under a hash of the arguments, so only audio that has changed is scored again."""

    @functools.wraps(function)
    def wrapper(*arguments):
        digest = hashlib.sha1(function.__name__.encode())
        for argument in arguments:
            digest.update(argument.tobytes() if isinstance(argument, np.ndarray) else repr(argument).encode())
        path = pathlib.Path(os.environ["QUELL_CACHE"], digest.hexdigest())
        if path.exists():
            return pickle.loads(path.read_bytes())
        result = function(*arguments)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(pickle.dumps(result))
        partial.replace(path)
        return result

    return wrapper
