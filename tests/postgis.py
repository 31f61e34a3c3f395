"""A PostGIS server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass

import psycopg2

PASSWORD = "never-shown"
_NOBODY = 65534


@dataclass(frozen=True)
class Server:
    port: int

    @property
    def connection(self):
        return f"dbname='gis' host=127.0.0.1 port={self.port} user='tester' password='{PASSWORD}'"

    def table(self, name, options="", geometry=" (geom)"):
        """As Processing takes it for an input or an output."""
        return f'postgres://{self.connection} {options} table="public"."{name}"{geometry}'

    def ask(self, sql):
        with closing(psycopg2.connect(self.connection)) as session, session.cursor() as cursor:
            session.autocommit = True
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def tables(self):
        rows = self.ask("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return {name for (name,) in rows}


@contextmanager
def started():
    # PostgreSQL will not run as root. In a user namespace we keep our files but lose that name.
    user = ["unshare", f"--map-user={_NOBODY}", f"--map-group={_NOBODY}"] * (os.geteuid() == 0)
    folder = tempfile.mkdtemp()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        server = Server(probe.getsockname()[1])

    def call(*command):
        subprocess.run([*user, *command], check=True, stdout=subprocess.DEVNULL, cwd=folder)

    settings = f"-p {server.port} -h 127.0.0.1 -c unix_socket_directories='' -c fsync=off"
    call("initdb", "-D", "data", "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync")
    call("pg_ctl", "start", "-D", "data", "-l", "log", "-t", "600", "-o", settings)
    try:
        call("createdb", "-h", "127.0.0.1", "-p", str(server.port), "-U", "tester", "gis")
        server.ask("CREATE SCHEMA spatial; CREATE EXTENSION postgis SCHEMA spatial")
        server.ask("ALTER DATABASE gis SET search_path = public, spatial")
        yield server
    finally:
        call("pg_ctl", "stop", "-D", "data", "-m", "immediate")
        shutil.rmtree(folder)
