"""The installer from its menu entry: offline, stopped, and then to the end."""

import os

from qgis.utils import iface

from driver import screenshot, wait, windows


def scenario(wheels=None):
    menu = next(a.menu() for a in iface.pluginMenu().actions() if a.text() == "RoadRisk")
    next(action for action in menu.actions() if action.text() == "Install Packages…").trigger()
    (dialog,) = windows("InstallerDialog")
    seen = {"before": dialog.headline.text(), "first": dialog.table.item(0, 0).text()}
    screenshot("installer", dialog)

    def install(outcome, stop=False):
        dialog.install_button.click()
        if stop:
            wait(seconds=0.2)
            dialog.stop_button.click()
        wait(lambda: not dialog.stop_button.isVisible(), 300)
        seen[outcome] = dialog.headline.text()
        screenshot(f"installer-{outcome}", dialog)

    os.environ.update(PIP_NO_INDEX="1")
    install("offline")
    install("stopped", stop=True)
    os.environ.update({"PIP_FIND_LINKS": wheels} if wheels else {"PIP_NO_INDEX": "0"})
    install("after")
    return seen
