"""Apache and nginx around a piece of configuration."""

import contextlib
import tempfile
from pathlib import Path

from tests.support.mirrors import program

APACHE_MODULES = ("mpm_event", "authz_core", "alias", "dir", "mime", "headers", "rewrite")


@contextlib.contextmanager
def readable_folder():
    """Not tmp_path, which a server's unprivileged workers may not enter."""
    with tempfile.TemporaryDirectory(prefix="a mirror ") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def apache_with(config, folder):
    lines = [
        *(f"LoadModule {m}_module /usr/lib/apache2/modules/mod_{m}.so" for m in APACHE_MODULES),
        f'PidFile "{folder}/pid"\nDefaultRuntimeDir "{folder}"\nErrorLog "{folder}/errors"',
        "ServerName localhost\nTypesConfig /dev/null\nUser nobody\nGroup nogroup",
        "LoadModule negotiation_module /usr/lib/apache2/modules/mod_negotiation.so",
        "AddHandler type-map var",
        config,
    ]
    (folder / "main.conf").write_text("\n".join(lines), encoding="utf-8")
    return [program("apache2"), "-f", folder / "main.conf", "-DFOREGROUND"]


def nginx_with(config, folder):
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    lines = [
        "daemon off; pid pid; events {} http { access_log off;",
        *(f"{kind}_temp_path temporary;" for kind in kinds),
        config,
        "}",
    ]
    (folder / "main.conf").write_text("\n".join(lines), encoding="utf-8")
    return [program("nginx"), "-p", folder, "-e", "stderr", "-c", "main.conf"]
