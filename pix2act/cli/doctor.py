"""`pix2act doctor`."""

from pathlib import Path

from pix2act.errors import Pix2ActError
lazy from pix2act.diagnostics import run_checks


def doctor(*, agent: Path | None = None) -> None:
    """Check the browser, fonts, device and precision.

    Args:
        agent: The agent's directory (default: the shipped agent).
    """
    failed_checks = []
    for result in run_checks(agent):
        print(f"{result.status:<8} {result.name:<10} {result.message}")
        if result.remedy:
            print(f"{'':<19} Remedy: {result.remedy}")
        if result.status == "failure":
            failed_checks.append(result.name)
    if failed_checks:
        raise Pix2ActError(f"failed checks: {', '.join(failed_checks)}")
