"""The process that runs Snakemake for `launch`. It leads the process group of all local jobs."""

import json
import os
import shutil
import signal
import sys
import time
import traceback
from contextlib import chdir
from pathlib import Path
from threading import Event, Thread, main_thread

from filelock import FileLock, Timeout

from mld.garbage import lasting
from mld.runs import HOME
from mld.runs.launch import Receipt

_NEARLY_FULL = 2**22
_CANCEL_SECONDS = 30
"""For Snakemake to take its jobs off a cluster."""

_on_cluster, _stopped = Event(), Event()


def _watch(lifeline: int) -> None:
    os.read(lifeline, 1)
    _stopped.set()
    if _on_cluster.is_set():
        # Snakemake logs before it cancels, and would stop there if its reader had died.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        signal.pthread_kill(main_thread().ident or 0, signal.SIGINT)
        time.sleep(_CANCEL_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _drive(study: str, cores: str, replace: bool, profile: str | None, options: list[str]) -> Path:
    if not os.access(os.path.expanduser("~"), os.W_OK):  # then caches go beside the results
        for name in ("XDG_CACHE_HOME", "MPLCONFIGDIR"):
            os.environ.setdefault(name, str(Path(".snakemake", "cache").resolve()))
    # Only now: these take seconds, in which the caller may be stopped.
    with lasting():
        from snakemake import cli

        from mld.runs.forecast import Forecast
        from mld.runs.run import read_run

    path = Path(study).resolve()
    words = ["--snakefile", str(HOME / "Snakefile"), "--configfile", str(path), "--cores", cores]
    if profile:
        shipped = HOME / "workflow" / "profiles" / profile
        words += ["--profile", str(shipped if shipped.is_dir() else profile)]
    # Snakemake's own lock outlives a killed run. The system frees ours.
    parser, arguments = cli.parse_args([*words, "--nolock", "--rerun-incomplete", *options])
    if replace:
        arguments.config = [*(arguments.config or ()), "replace=True"]
    (folder := Path(arguments.directory or "")).mkdir(parents=True, exist_ok=True)
    with chdir(folder), lasting():
        # Snakemake would parse the file first, with no limit on what its aliases expand to.
        run = read_run(path, cli.parse_config(arguments.config))
        run.check_name()
        forecast, count = Forecast(run), cli.parse_cores(arguments.cores)
        local = arguments.executor in (None, "local")
        if local and cores == "all":
            arguments.cores = count = forecast.cores_that_fit(count) or 1
        if arguments.dryrun:
            print(forecast.words(count))
        if local:
            forecast.check_memory(count)
    if arguments.dryrun:
        return folder / run.layout.results
    if not local:
        _on_cluster.set()
    (results := folder / run.layout.results).mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(results / ".lock", timeout=0):
            for old in results.glob("logs/*.failed"):
                old.unlink()
            if not cli.args_to_api(arguments, parser):
                raise ValueError(_cause(results))
    except Timeout:
        raise ValueError(f"another run is writing to {results}") from None
    return results


def _cause(results: Path) -> str:
    if shutil.disk_usage(results).free < _NEARLY_FULL:
        return "the disk is full. Finished work is kept: free some space and run again"
    causes = {path.read_text(encoding="utf-8") for path in results.glob("logs/*.failed")}
    unknown = "a job was killed as it started, or Snakemake itself failed: see .snakemake/log"
    return "; ".join(sorted(causes)) or unknown


def main(descriptor: str, request: str, *options: str) -> None:
    Thread(target=_watch, args=[os.dup(0)], daemon=True).start()
    os.dup2(
        os.open(os.devnull, os.O_RDONLY), 0
    )  # or a job that reads its input would wait for ever
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's & leaves it ignored
    try:
        study, cores, replace, profile = json.loads(request)
        outcome = Receipt(str(_drive(study, cores, replace, profile, list(options))))
    except SystemExit as end:  # from the Snakefile, or Snakemake's reading of its options
        words = end.code if isinstance(end.code, str) else "Snakemake refused its options"
        outcome = Receipt(error=words.removeprefix("Error: ") if end.code else "")
    except (ValueError, OSError) as error:
        outcome = Receipt(error=str(error))
    except Exception as error:
        traceback.print_exc()
        outcome = Receipt(error=f"{type(error).__name__}: {error}")
    os.write(int(descriptor), json.dumps(vars(outcome)).encode())
    if _stopped.is_set():
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
