"""`kgmodels serve`, forked from a process that has already spent five seconds on its imports.

It is still the real command, in a process of its own, and starts its workers as it always does.
"""

import multiprocessing
import os
import runpy
import sys
import tempfile

import psutil

PACKAGE = "kgmodels_cli"
SERVE = [sys.executable, "-m", PACKAGE, "serve"]
READ_AT_IMPORT = ("PYTHON", "OMP_", "GOMP_", "NUMBA_", "CUDA_", "POLARS_")


def _read_at_import(environment):
    return {name: value for name, value in environment.items() if name.startswith(READ_AT_IMPORT)}


class Preloaded:
    def __init__(self):
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload([f"{PACKAGE}.main", f"{PACKAGE}.launcher", __name__])
        self._usual = _read_at_import(os.environ)

    def can_start(self, command, options):
        """Not if the imports might have gone otherwise, as with a plug-in on the path."""
        return (
            command[: len(SERVE)] == SERVE
            and options.keys() == {"env", "cwd"}
            and _read_at_import(options["env"]) == _read_at_import(os.environ) == self._usual
        )

    def start(self, command, log, env, cwd):
        arguments = command[len(SERVE) - 1 :], log, env, cwd
        child = self._context.Process(target=_become, args=arguments, daemon=True)
        child.start()
        return Forked(child)


class Forked(psutil.Process):
    """Like `psutil.Popen`, though only the fork server can wait for it."""

    def __init__(self, child):
        super().__init__(child.pid)
        self._child = child

    def poll(self):
        return self._child.exitcode

    def wait(self, timeout=None):
        self._child.join(timeout)
        if self.poll() is None:
            raise psutil.TimeoutExpired(timeout, self.pid)
        return self.poll()


def _become(arguments, log, env, cwd):
    with log.open("ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    multiprocessing.current_process().daemon = False  # Else it could not start a GPU's probe.
    sys.argv[1:] = arguments
    runpy.run_module(PACKAGE, run_name="__main__")
