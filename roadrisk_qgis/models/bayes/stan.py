"""NUTS on a program from resources/stan/.

cmdstanpy finds CmdStan, compiles, writes the data and reads the draws. The chains are started here,
because its own `sample` gives no way to stop them and reports progress only to a terminal.
"""

import hashlib
import logging
import re
import shutil
import subprocess  # nosec B404
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from ...about import RESOURCES
from ...packages.cmdstan import find_cmdstan
from ...packages.requirements import INSTALLER
from ..arrays import Floats
from ..compiled import cache_folder
from ..errors import InputError
from ..folders import new_folder
from ..limits import MAX_STAN_NUMBERS
from ..progress import THREADS, Progress, in_background
from .diagnostics import effective_draws, r_hat

MAX_R_HAT = 1.05
MIN_EFFECTIVE_DRAWS = 100
MAX_DIVERGENT_SHARE = 0.01
_CAREFUL_ACCEPTANCE = 0.995
_LONGER = 4
_WATCHED_PER_VARIABLE = 60
_HOW_TO_INSTALL = (
    "The Stan engine needs the Python package cmdstanpy, CmdStan and a C++ compiler, and {} is "
    "missing. Choose the built-in engine, which fits the same models and needs none of these, or "
    f"use {INSTALLER} INSTALL_CMDSTAN=true"
)


@dataclass(frozen=True)
class Sampling:
    """How many chains NUTS runs, how long, and how carefully."""

    chains: int = 4
    warmup: int = 500
    draws: int = 1000
    """Per chain."""
    seed: int = 0
    thinning: int = 1
    """Steps for each draw that is kept."""
    target_acceptance: float = 0.8

    def require_room(self, numbers_per_draw: int) -> None:
        """Refuse a run whose draws would not fit in memory."""
        if (stored := numbers_per_draw * self.chains * self.draws) > MAX_STAN_NUMBERS:
            raise InputError(
                f"Stan would have to keep {stored:,} numbers, and the limit is "
                f"{MAX_STAN_NUMBERS:,}. Use the built-in engine, or fewer draws."
            )


@dataclass(frozen=True)
class Convergence:
    """The worst diagnostics among the watched variables, over all chains."""

    draws: int
    divergences: int
    max_r_hat: float
    min_effective_draws: float

    @property
    def diverged(self) -> bool:
        """Whether more than `MAX_DIVERGENT_SHARE` of the draws ended in a divergence."""
        return self.divergences > MAX_DIVERGENT_SHARE * self.draws

    def problems(self) -> list[str]:
        """Each test that the chains fail, in words."""
        tests = {
            f"R-hat is {self.max_r_hat:.3f} (at most {MAX_R_HAT} is accepted)": (
                self.max_r_hat <= MAX_R_HAT
            ),
            f"there are {self.min_effective_draws:.0f} effective draws "
            f"(at least {MIN_EFFECTIVE_DRAWS} are needed)": (
                self.min_effective_draws >= MIN_EFFECTIVE_DRAWS
            ),
            f"{self.divergences:,} of {self.draws:,} steps diverged": not self.diverged,
        }
        return [problem for problem, passed in tests.items() if not passed]


@dataclass(frozen=True)
class StanFit:
    """The draws of chains that converged."""

    draws: Mapping[str, Floats]
    """By variable: the chains end to end, then the variable's own dimensions. Absent if empty."""
    convergence: Convergence


def sample(
    program: str,
    data: Mapping[str, Any],
    sampling: Sampling,
    progress: Progress,
    watched: Sequence[str],
    inits: Sequence[Mapping[str, Any]] | None = None,
) -> StanFit:
    """Run resources/stan/`program`.stan, and raise unless the `watched` variables converged.

    `inits` holds each chain's starting values. Parameters without one start near 0.
    Chains that diverge are run once more with shorter steps, and slow ones for longer.
    """
    executable = in_background(lambda: compiled_program(program), progress.held())
    # After a cancel the reader may still hold a file open, which Windows then refuses to delete.
    with tempfile.TemporaryDirectory(prefix="roadrisk-stan-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        _cmdstanpy().write_stan_json(str(folder / "data.json"), data)
        for chain, values in enumerate(inits or ()):
            _cmdstanpy().write_stan_json(str(folder / f"init{chain}.json"), values)
        _run_chains(executable, folder, sampling, progress.part(0, 0.9))
        draws = in_background(lambda: _read_chains(folder, sampling.chains), progress.held(0.9))
    convergence = _check(draws, watched, sampling.chains, progress.part(0.95, 1))
    if convergence.diverged and sampling.target_acceptance < _CAREFUL_ACCEPTANCE:
        careful = replace(sampling, target_acceptance=_CAREFUL_ACCEPTANCE)
        return sample(program, data, careful, progress, watched, inits)
    if convergence.problems() and not convergence.diverged and sampling.thinning == 1:
        longer = replace(sampling, thinning=_LONGER)
        return sample(program, data, longer, progress, watched, inits)
    if problems := convergence.problems():
        raise InputError(
            f"Stan's chains did not converge: {'; '.join(problems)}. Raise the warm-up and the "
            "number of draws, choose a simpler model, or use the built-in engine."
        )
    return StanFit(draws, convergence)


def require_stan() -> None:
    """Stop, before any work, if the engine cannot run here."""
    _cmdstanpy()


def compiled_program(program: str) -> Path:
    """The executable, built once for each text of the program and each CmdStan."""
    cmdstanpy = _cmdstanpy()
    text = (RESOURCES / "stan" / f"{program}.stan").read_bytes()
    # An executable links to the libraries of the installation that built it.
    key = hashlib.sha256(text + cmdstanpy.cmdstan_path().encode()).hexdigest()[:16]
    version = "-".join(map(str, cmdstanpy.cmdstan_version() or ()))
    folder = cache_folder() / "stan"
    executable = folder / f"{program}-{version}-{key}{cmdstanpy.utils.EXTENSION}"
    if not executable.exists():
        folder.mkdir(parents=True, exist_ok=True)
        if sys.platform == "win32":
            with suppress(ValueError):  # The installer puts a compiler beside CmdStan.
                beside = str(Path(cmdstanpy.cmdstan_path()).parent)
                cmdstanpy.utils.cxx_toolchain_path(install_dir=beside)
        # Built aside and then moved, so that another run never starts a half-written file.
        source = new_folder(folder, "building-") / f"{program}.stan"
        try:
            source.write_bytes(text)
            Path(cmdstanpy.compile_stan_file(source)).replace(executable)
        except (ValueError, RuntimeError) as error:
            advice = _HOW_TO_INSTALL.format("a working compiler")
            raise InputError(f"{advice}\nThe build ended with: {str(error)[-600:]}") from None
        finally:
            shutil.rmtree(source.parent, ignore_errors=True)
    cmdstanpy.CmdStanModel(exe_file=executable)  # On Windows, puts Stan's libraries on the PATH.
    return executable


def _cmdstanpy() -> Any:
    # Without a handler cmdstanpy adds one of its own, which writes to a stream that may be None.
    logger = logging.getLogger("cmdstanpy")
    logger.handlers, logger.propagate = [logging.NullHandler()], False
    try:
        import cmdstanpy
    except ModuleNotFoundError as error:
        if error.name != "cmdstanpy":
            raise
        raise InputError(_HOW_TO_INSTALL.format("cmdstanpy")) from None
    if (folder := find_cmdstan()) is None:
        raise InputError(_HOW_TO_INSTALL.format("CmdStan"))
    cmdstanpy.set_cmdstan_path(str(folder))
    return cmdstanpy


def _run_chains(executable: Path, folder: Path, sampling: Sampling, progress: Progress) -> None:
    logs = [folder / f"chain{chain}.log" for chain in range(sampling.chains)]
    started: list[subprocess.Popen[bytes]] = []
    with ExitStack() as stack:
        while True:
            codes = [process.poll() for process in started]
            if failed := [log for log, code in zip(logs, codes, strict=False) if code]:
                ending = failed[0].read_text(errors="replace").strip()[-600:]
                raise InputError(f"A Stan chain stopped with an error: {ending}")
            if codes.count(0) == sampling.chains:
                return
            if len(started) < sampling.chains and codes.count(None) < THREADS:
                process = subprocess.Popen(  # nosec B603
                    [executable, *_arguments(folder, len(started), sampling)],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=stack.enter_context(logs[len(started)].open("wb")),
                    stderr=subprocess.STDOUT,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
                stack.callback(process.wait)
                stack.callback(process.kill)
                started.append(process)
            else:
                progress(sum(map(_share_done, logs[: len(started)])) / sampling.chains)
                time.sleep(0.02)


def _arguments(folder: Path, chain: int, sampling: Sampling) -> list[str]:
    """File names are relative, so spaces and accents in the folder's name never reach CmdStan."""
    init, settings = f"init{chain}.json", "save_cmdstan_config=1" * _reads_settings_files()
    return (
        f"id={chain + 1} random seed={sampling.seed} data file=data.json "
        f"init={init if (folder / init).exists() else 0.5} "
        f"output file=chain{chain}.csv refresh=25 sig_figs=7 {settings} "
        f"method=sample num_warmup={sampling.warmup} "
        f"num_samples={sampling.draws * sampling.thinning} thin={sampling.thinning} "
        f"adapt delta={sampling.target_acceptance} "
        "algorithm=hmc metric=diag_e"
    ).split()


def _reads_settings_files() -> bool:
    """cmdstanpy 2 needs one per chain. A CmdStan that suits cmdstanpy 1 may not write any."""
    return hasattr(_cmdstanpy(), "from_output_files")


def _share_done(log: Path) -> float:
    steps = re.findall(rb"Iteration: *(\d+) / (\d+)", log.read_bytes())
    return int(steps[-1][0]) / int(steps[-1][1]) if steps else 0.0


def _read_chains(folder: Path, chains: int) -> dict[str, Floats]:
    """The program's variables and the sampler's own, each with its chains end to end."""
    files = [str(folder / f"chain{chain}.csv") for chain in range(chains)]
    if _reads_settings_files():
        settings = [str(folder / f"chain{chain}_config.json") for chain in range(chains)]
        fit = _cmdstanpy().from_output_files([*files, *settings], "sample")
    else:
        fit = _cmdstanpy().from_csv(files, "sample")
    of_sampler = {name: by_chain.T.ravel() for name, by_chain in fit.method_variables().items()}
    return {**of_sampler, **fit.stan_variables()}


def _check(
    draws: Mapping[str, Floats], watched: Sequence[str], chains: int, progress: Progress
) -> Convergence:
    total = len(draws["lp__"])
    series: list[Floats] = []
    for name in filter(draws.__contains__, watched):
        elements = draws[name].reshape(total, -1).T
        spread = elements[:: ceil(len(elements) / _WATCHED_PER_VARIABLE)]
        series += [one.reshape(chains, -1) for one in spread]
    # A constant has no R-hat, but chains in which nothing moves have failed.
    series = [one for one in series if np.ptp(one) != 0]
    worst, fewest = [], []
    for done, one in enumerate(series):
        progress(done / len(series))
        with np.errstate(all="ignore"):
            worst.append(r_hat(one))
            fewest.append(effective_draws(one))
    divergences = int(draws["divergent__"].sum())
    return Convergence(
        total, divergences, float(np.max(worst or np.inf)), float(np.min(fewest or 0))
    )
