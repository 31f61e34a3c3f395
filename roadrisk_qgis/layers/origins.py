"""Every file and table that a layer reads, also through SQL, a join or another layer."""

import re
from collections.abc import Iterator, Mapping

from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsDataSourceUri,
    QgsMapLayer,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorLayer,
    QgsVirtualLayerDefinition,
)
from qgis.PyQt.QtCore import QUrl

from .containers import layer_names, tables_in
from .destinations import Destination, FileDestination, ServerTable

_NAME = re.compile(r'"((?:[^"]|"")+)"|\'((?:[^\']|\'\')+)\'|`([^`]+)`|\[([^\]]+)\]')


def origins_of(
    layer: QgsMapLayer, known: Mapping[str, QgsMapLayer], ask_servers: bool
) -> set[Destination]:
    """`known` holds the project's layers by id. In doubt a table counts as read.

    `ask_servers` also finds the tables behind a database's functions, at the cost of a query.
    """
    found: set[Destination] = set()
    waiting, seen = [layer], {}
    while waiting:
        one = waiting.pop()
        if one.id() not in seen:
            seen[one.id()] = one
            found.update(_own_origins(one))
            if ask_servers and one.providerType() == "postgres":
                found.update(_locked_by_reading(one))
            waiting += _layers_behind(one, known)
    return found


def shown_by(layer: QgsMapLayer) -> Destination | None:
    """The one file or table that the layer's source names."""
    if layer.providerType() in ("memory", "virtual"):
        return None
    if layer.source().startswith("PG:"):
        named = re.search(r"\|layername=([^|(]+)", layer.source())
        schema, _, table = (named[1] if named else "").rpartition(".")
        return ServerTable(_database_in(layer.source()), schema, table) if table else None
    return FileDestination.of_layer(layer) or ServerTable.of(layer.source())


def layers_named_in(expression: str, known: Mapping[str, QgsMapLayer]) -> list[QgsMapLayer]:
    """Those that a query, or a function such as aggregate(), may refer to."""
    names = _names_in(expression)
    return [one for key, one in known.items() if {key.lower(), one.name().lower()} & names]


def _own_origins(layer: QgsMapLayer) -> Iterator[Destination]:
    shown, source = shown_by(layer), layer.source()
    subset = layer.subsetString() if isinstance(layer, QgsVectorLayer) else ""
    query = subset if re.search(r"\bselect\b", subset, re.IGNORECASE) else ""
    if isinstance(shown, FileDestination):
        yield from _in_file(shown, f"{query} {shown.layer if '(' in shown.layer else ''}")
    elif shown and not shown.table.startswith("("):
        yield shown
        yield from _on_server(shown.database, query)
    elif shown:
        yield from _on_server(shown.database, f"{shown.table} {query}")
    elif source.startswith("PG:"):
        tables = " ".join(layer_names(source.partition("|")[0]) or [])
        yield from _on_server(_database_in(source), query or tables)


def _locked_by_reading(layer: QgsVectorLayer) -> list[ServerTable]:
    uri = QgsDataSourceUri(layer.source())
    table = uri.table() if uri.table().startswith("(") else uri.quotedTablename()
    # The table is the layer's own SQL, which QGIS runs in the same way.
    query = (
        f"SELECT 1 FROM {table} AS probe LIMIT 1; SELECT nspname, relname "  # nosec B608
        "FROM pg_locks JOIN pg_class ON pg_class.oid = relation "
        "JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE pid = pg_backend_pid()"
    )
    try:
        server = QgsProviderRegistry.instance().providerMetadata("postgres")
        rows = server.createConnection(uri.uri(False), {}).executeSql(query)
    except QgsProviderConnectionException:
        return []
    return [ServerTable(uri.database(), schema, name) for schema, name in rows]


def _in_file(file: FileDestination, query: str) -> Iterator[Destination]:
    yield file
    if file.is_container:
        tables = {name.lower(): sql for name, sql in tables_in(file.path).items()}
        names = _names_in(query) | {file.layer.lower()}
        while table := next(iter(names & tables.keys()), None):
            names |= _names_in(tables.pop(table))
            yield FileDestination(file.path, table)
    elif file.path.suffix.lower() == ".vrt":
        text = file.path.read_text(encoding="utf-8", errors="replace")
        with gdal.ExceptionMgr(useExceptions=False):
            dataset = gdal.OpenEx(str(file.path))
            parts = (dataset.GetFileList() or []) if dataset else []
        for part in map(FileDestination.of_file, parts):
            if part.path != file.path:
                yield from _in_file(part, text)
        if "PG:" in text:
            yield from _on_server(_database_in(text), text)
    elif query.strip():  # GDAL's SQL can join the files beside this one.
        names = _names_in(query)
        beside = (path for path in file.path.parent.iterdir() if path.stem.lower() in names)
        yield from (FileDestination(path, path.stem) for path in beside)


def _on_server(database: str, query: str) -> Iterator[ServerTable]:
    return (ServerTable(database, "", name) for name in _names_in(query))


def _layers_behind(layer: QgsMapLayer, known: Mapping[str, QgsMapLayer]) -> list[QgsMapLayer]:
    if not isinstance(layer, QgsVectorLayer):
        return []
    behind = [join.joinLayer() for join in layer.vectorJoins()]
    fields = layer.fields()
    for index in range(fields.count()):
        if fields.fieldOrigin(index) == Qgis.FieldOrigin.Expression:
            behind += layers_named_in(layer.expressionField(index), known)
    if layer.providerType() == "virtual":
        definition = QgsVirtualLayerDefinition.fromUrl(QUrl.fromEncoded(layer.source().encode()))
        behind += layers_named_in(definition.query(), known)
        for one in definition.sourceLayers():
            embedded = one.source() and QgsVectorLayer(one.source(), "", one.provider())
            behind.append(known.get(one.reference()) if one.isReferenced() else embedded)
    return [one for one in behind if isinstance(one, QgsVectorLayer | QgsRasterLayer)]


def _names_in(text: str) -> set[str]:
    """All that could be a table's name, in lower case."""
    quoted = (
        "".join(groups).replace('""', '"').replace("''", "'") for groups in _NAME.findall(text)
    )
    tagged = re.findall(r">([^<>]+)<", text)
    return {name.lower() for name in (*quoted, *tagged, *re.findall(r"[\w$]+", text))}


def _database_in(text: str) -> str:
    connection = re.search(r"PG:([^|<]*)", text)
    return str(QgsDataSourceUri(connection[1].strip('"')).database()) if connection else ""
