import asyncio
from pathlib import Path

from sitefold._cli.console import FAILED, notice
from sitefold._cli.flags import Config
from sitefold._config.loading import load_settings
from sitefold._jobs.verify import Verification, verify_mirror
from sitefold._model.text import one_line
from sitefold._workers.pool import ProcessPool


def verify(folder: Path, /, *, config: Config = None, state_dir: str | None = None) -> int:
    """Check a mirror against its manifest and its sources.

    Args:
        folder: The mirror.
        state_dir: Where the build kept its responses. Default: .sitefold.
    """
    state = Path(load_settings(config, notify=notice, state_dir=state_dir).output.state_dir)

    async def run() -> Verification:
        async with ProcessPool() as pool:
            return await verify_mirror(folder, state, pool)

    result = asyncio.run(run())
    for problem in result.problems:
        print(one_line(problem))
    for name in result.edited:
        print(f"{name} was edited, so it is yours now and builds will leave it as it is.")
    print(f"{result.files:,} files checked against the manifest.")
    if result.has_state:
        print(f"{result.derived:,} of {result.pages:,} pages derived again from their responses.")
        if result.derived < result.pages and not result.problems:
            print("The others need an extra, another extractor or a response that is not stored.")
    else:
        print(f"No page was derived again: {state} has no state for this mirror (see --state-dir).")
    print(f"Problems: {len(result.problems):,}" if result.problems else "No problems.")
    return FAILED if result.problems else 0
