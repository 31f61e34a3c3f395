"""Extract the texts to translate, and renew the translations: translations.py [FOLDER].

The texts of tools and models come from the tools themselves, because many are put together from
parts. Those of the menu and the windows are the literals in calls of `tr`.
"""

import ast
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from headless import english_algorithms
from qgis.core import QgsProcessingAlgorithm

from roadrisk.processing_algorithms.framework.base import Tool
from roadrisk.processing_algorithms.framework.wording import reword
from roadrisk.roadrisk_qgis.about import ROOT
from roadrisk.roadrisk_qgis.translation import CONTEXT, FOLDER


def algorithm_texts(algorithm: QgsProcessingAlgorithm) -> list[str]:
    texts = [algorithm.displayName(), algorithm.group(), *algorithm.shortHelpString().split("\n\n")]
    if isinstance(algorithm, Tool):
        texts.append(algorithm.keywords)

    def note(text: str) -> str:
        texts.append(text)
        return text

    for definition in (*algorithm.parameterDefinitions(), *algorithm.outputDefinitions()):
        reword(definition, note)
    return texts


def window_texts() -> Iterator[tuple[str, str]]:
    """Each with its module's name."""
    folders = ("processing_algorithms", "roadrisk_qgis")
    for path in sorted(path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(func=ast.Name(id="tr"), args=[ast.Constant(value=text)]):
                    yield text, path.stem


def texts_and_places(algorithms: Sequence[QgsProcessingAlgorithm]) -> dict[str, str]:
    """Each text once, with the first tool or module that shows it."""
    found = [(text, a.name()) for a in algorithms for text in algorithm_texts(a) if text]
    places: dict[str, str] = {}
    for text, place in (*found, *window_texts()):
        places.setdefault(text, place)
    return places


def write_catalogue(path: Path, places: dict[str, str]) -> None:
    """Keeps the file's translations of the texts that are still in use."""
    root = ElementTree.parse(path).getroot() if path.exists() else ElementTree.Element("TS")
    known = {m.findtext("source"): m.find("translation") for m in root.iter("message")}
    root[:] = []
    root.set("version", "2.1")
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = CONTEXT
    for text, place in places.items():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = text
        ElementTree.SubElement(message, "extracomment").text = place
        message.append(known.get(text, ElementTree.Element("translation", type="unfinished")))
    ElementTree.indent(root, " ")
    path.write_bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def main(folder: Path) -> None:
    with english_algorithms() as algorithms:
        places = texts_and_places(algorithms)
    folder.mkdir(exist_ok=True)
    write_catalogue(folder / "roadrisk.ts", places)
    for path in sorted(folder.glob("roadrisk_*.ts")):
        write_catalogue(path, places)
        subprocess.run(["lrelease", "-nounfinished", path], check=True)
    print(f"{len(places)} texts are in {folder / 'roadrisk.ts'}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else FOLDER)
