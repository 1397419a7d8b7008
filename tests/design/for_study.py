"""What test_study.py shares with other tests."""

import pickle
from concurrent.futures import Executor, Future


class PicklingExecutor(Executor):
    """Sends tasks and results through pickles, as a cluster does."""

    def submit(self, function, /, *args):
        function, args = pickle.loads(pickle.dumps((function, args)))
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(function(*args))))
        return future
