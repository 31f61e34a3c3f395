"""The record that the import starts."""

import zipfile

from importing.files import as_bytes, unfallatlas, write

from roadrisk.roadrisk_qgis.layers.records import stored_record
from roadrisk.roadrisk_qgis.models.importing.roles import FACTOR, OUTCOME, roles
from roadrisk.roadrisk_qgis.models.lineage import Account, Lineage, Loss, Role

from harness import open_layer, run


def test_the_record_has_the_files_years_losses_and_roles(tmp_path):
    folder, old, new = tmp_path / "private", unfallatlas(200, 2019), unfallatlas(200, 2020)
    folder.mkdir()
    old[1][-1] = old[2][-1] = ""
    old[3].append("one cell too many")
    write(folder / "2019.csv", old)
    write(folder / "2020.csv", new)
    write(folder / "vehicles.csv", [["id", "make"], ["1", "x"]])
    with zipfile.ZipFile(folder / "again.zip", "w") as archive:
        archive.writestr("csv/2020.csv", as_bytes(new))
    result = run("importcrashes", INPUT=folder, OUTPUT=tmp_path / "out.gpkg")
    layer = open_layer(result["OUTPUT"])
    record = Lineage.from_json(stored_record(layer))

    assert result["REJECTED_COUNT"] == 203
    assert record.sources == ("2019.csv", "2020.csv", "again.zip")
    losses = (
        Loss(2, 400, "rejected on import: no coordinates", "rows"),
        Loss(1, 400, "rejected on import: shifted columns", "rows"),
    )
    assert record.rows == Account(record.sources, years=(2019, 2020), duration=2, losses=losses)
    found = {name: note.role for name, note in record.fields.items()}
    assert found["UKATEGORIE"] is found["severity"] is Role.CRASH_OUTCOME
    assert (found["light"], found["hour"]) == (Role.CATEGORY_FACTOR, Role.HOUR_FACTOR)
    assert "year" not in found and "UART" not in found
    comments = {field.name(): field.comment() for field in layer.fields()}
    assert roles(comments) == roles(dict.fromkeys(comments, ""))
    assert (roles(comments)["UKATEGORIE"], roles(comments)["month"]) == (OUTCOME, FACTOR["month"])
