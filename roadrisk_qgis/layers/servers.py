"""Outputs in a database on a server. A result is built in a table of its own, then swapped in."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from qgis.core import (
    Qgis,
    QgsDataSourceUri,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsVectorLayerExporter,
)
from qgis.PyQt import sip

from ..models.errors import InputError
from ..models.lineage import Lineage
from ..models.progress import Progress
from .features import Features
from .records import COMMENT_START
from .writing import fill

_POSTGRES = "postgres"
_SYSTEM_COLUMNS = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
_LONGEST_NAME = 63
_DEPENDENTS = """
SELECT ev_class::regclass::text FROM pg_depend JOIN pg_rewrite ON pg_rewrite.oid = objid
    WHERE refobjid = {0} AND ev_class <> {0}
UNION SELECT conrelid::regclass::text FROM pg_constraint WHERE confrelid = {0} AND conrelid <> {0}
UNION SELECT inhparent::regclass::text FROM pg_inherits WHERE inhrelid = {0}
UNION SELECT inhrelid::regclass::text FROM pg_inherits WHERE inhparent = {0}
"""


class ServerOutput:
    def __init__(self, name: str, destination: str) -> None:
        provider, address = re.split(":(?://)?", destination, maxsplit=1)
        self.name, self.destination = name, destination
        self._provider = _POSTGRES if provider == "postgis" else provider
        self._uri = QgsDataSourceUri(address)
        self._unfinished = ""
        metadata = QgsProviderRegistry.instance().providerMetadata(self._provider)
        if metadata is None or not self._uri.table():
            raise InputError(f"{name} is neither a file nor a table in a database that QGIS knows.")
        with self._failing_as(InputError, "cannot be written"):
            self._connection = metadata.createConnection(self._uri.uri(False), {})
            if self._provider == _POSTGRES and not self._uri.schema():
                self._uri.setSchema(self._ask("SELECT current_schema()")[0])

    @property
    def server(self) -> str:
        return str(self._uri.connectionInfo(False))

    def exists(self) -> bool:
        with self._failing_as(InputError, "cannot be written"):
            if self._provider == _POSTGRES:
                return bool(self._ask(f"SELECT {self._identity} IS NOT NULL")[0])
            return bool(self._connection.tableExists(self._uri.schema(), self._uri.table()))

    def check(self) -> None:
        """Refuse before the work a table that could not be replaced after it."""
        schema, table = self._uri.schema(), self._uri.table()
        if self._provider != _POSTGRES:
            if self.exists():
                raise InputError(
                    f"{self.name} cannot replace the table {table}: only in PostgreSQL can that be "
                    "done without the risk of losing it. Choose a new name, or delete it first."
                )
            return
        with self._failing_as(InputError, "cannot be written"):
            (may_create,) = self._ask(f"SELECT has_schema_privilege({_text(schema)}, 'CREATE')")
            dependents = self._ask(_DEPENDENTS.format(self._identity))
        if not may_create:
            raise InputError(f"{self.name} cannot be written: you may not add tables to {schema}.")
        if dependents:
            raise InputError(
                f"{self.name} cannot replace the table {table}, which is used by "
                f"{', '.join(dependents)}. Choose another table."
            )

    def fitted(self, features: Features) -> Features:
        """With field names that the database takes."""
        geometry = (self._uri.geometryColumn() or "geom").lower()
        return features.avoiding([geometry, *_SYSTEM_COLUMNS], _LONGEST_NAME)

    def write(self, features: Features, lineage: Lineage, progress: Progress) -> None:
        uri = QgsDataSourceUri(self._uri)
        if self._provider == _POSTGRES:
            uri.setTable(f"roadrisk_unfinished_{os.urandom(6).hex()}")
        self._unfinished = uri.table()
        if features.geometry_type == Qgis.WkbType.NoGeometry:
            uri.setGeometryColumn("")
        elif not uri.geometryColumn():
            uri.setGeometryColumn("geom")
        shape = features.fields, features.geometry_type, features.crs
        exporter = QgsVectorLayerExporter(uri.uri(False), self._provider, *shape, False)
        try:
            if exporter.errorCode() != Qgis.VectorExportResult.Success:
                raise OSError(exporter.errorMessage())
            fill(exporter, features, progress)
        except OSError as error:
            message = str(error).replace(self._unfinished, self._uri.table())
            raise OSError(f"{self.name}: {self._without_password(message)}") from None
        finally:
            sip.delete(exporter)
        if self._provider == _POSTGRES:
            table = f"{_name(uri.schema())}.{_name(uri.table())}"
            with self._failing_as(OSError, "could not be given its lineage"):
                self._ask(f"COMMENT ON TABLE {table} IS {_text(COMMENT_START + lineage.to_json())}")

    def discard(self) -> None:
        if self._unfinished:
            with suppress(QgsProviderConnectionException):
                self._connection.dropVectorTable(self._uri.schema(), self._unfinished)

    @staticmethod
    def swap_in(outputs: Sequence["ServerOutput"]) -> None:
        """They are on one server, where statements that are sent together are one transaction."""
        first, statements = outputs[0], ["SET LOCAL lock_timeout = '30s'"]
        for output in outputs:
            schema, table = _name(output._uri.schema()), _name(output._uri.table())
            statements.append(f"DROP TABLE IF EXISTS {schema}.{table}")
            statements.append(f"ALTER TABLE {schema}.{_name(output._unfinished)} RENAME TO {table}")
        if first._provider == _POSTGRES:
            with first._failing_as(OSError, "could not replace the earlier table, which is kept"):
                first._connection.executeSql("; ".join(statements))
        for output in outputs:
            output._unfinished = ""

    @property
    def _identity(self) -> str:
        return f"to_regclass({_text(f'{_name(self._uri.schema())}.{_name(self._uri.table())}')})"

    def _ask(self, query: str) -> list[str]:
        return [row[0] for row in self._connection.executeSql(query)]

    @contextmanager
    def _failing_as(self, kind: type[Exception], outcome: str) -> Iterator[None]:
        try:
            yield
        except QgsProviderConnectionException as error:
            cause = self._without_password(str(error).rpartition("ERROR:")[2].strip())
            raise kind(f"{self.name} {outcome}: {cause}") from None

    def _without_password(self, message: str) -> str:
        return re.sub(r"password=('(?:[^'\\]|\\.)*'|\S+)", "password=…", message)


def _name(identifier: str) -> str:
    return '"{}"'.format(identifier.replace('"', '""'))


def _text(value: str) -> str:
    return "E'{}'".format(value.replace("\\", "\\\\").replace("'", "''"))
