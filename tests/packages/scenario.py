"""The installer from its menu entry: offline, stopped, and then to the end."""

import os

from qgis.utils import iface

from roadrisk.roadrisk_qgis.packages import status
from roadrisk.roadrisk_qgis.packages.requirements import Requirement

from driver import FOLDER, screenshot, wait, windows


def scenario(wheels):
    os.environ["ROADRISK_PACKAGES"] = str(FOLDER / "packages")
    status.REQUIREMENTS += (Requirement("rr_first", "rr_first", "1.0", ("smeed",)),)
    menu = next(a.menu() for a in iface.pluginMenu().actions() if a.text() == "RoadRisk")
    next(action for action in menu.actions() if action.text() == "Install Packages…").trigger()
    (dialog,) = windows("InstallerDialog")
    seen = {"before": dialog.headline.text(), "first": dialog.table.item(0, 0).text()}
    screenshot("installer", dialog)

    def install(outcome, stop=False):
        dialog.install_button.click()
        if stop:
            dialog.stop_button.click()
        wait(lambda: not dialog.stop_button.isVisible())
        seen[outcome] = dialog.headline.text()
        screenshot(f"installer-{outcome}", dialog)

    install("offline")
    install("stopped", stop=True)
    os.environ["PIP_FIND_LINKS"] = wheels
    install("after")
    return seen
