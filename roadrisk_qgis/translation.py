"""The interface in the user's language, where resources/i18n holds a translation."""

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator

from .about import RESOURCES

CONTEXT = "RoadRisk"
FOLDER = RESOURCES / "i18n"


def tr(text: str) -> str:
    # As bytes, because PyQt5 takes only ASCII as a string.
    return str(QCoreApplication.translate(CONTEXT, text.encode()))


def install_translator() -> QTranslator:
    """It translates for as long as the caller keeps it. de_AT falls back on de."""
    translator = QTranslator()
    if translator.load(QLocale(QgsApplication.locale()), "roadrisk", "_", str(FOLDER)):
        QCoreApplication.installTranslator(translator)
    return translator
