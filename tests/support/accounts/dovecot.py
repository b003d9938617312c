"""Runs Dovecot 2.3 from a folder of its own. It takes any user name, and gives each a new mailbox."""

import grp
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.accounts import tls
from tests.support.harness import wait_until

CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1
ssl = required
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_mechanisms = plain login
auth_failure_delay = 0
mail_location = maildir:{root}/mail/%u
mail_fsync = never
mail_max_userip_connections = 100
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={root}/mail/%u
}}
namespace inbox {{
  inbox = yes
  separator = /
{folders}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""
FOLDER = '  mailbox "{name}" {{\n    auto = subscribe\n    special_use = \\{use}\n  }}'
FOLDERS = {"Sent": "Gesendet", "Drafts": "Entwürfe", "Trash": "Papierkorb", "Archive": "Ablage", "Junk": "Werbung"}
"""Localised, and two with names that no list has, so that only their flags tell what they are for."""


class Dovecot:
    """A running Dovecot, with TLS on `port` and STARTTLS on `starttls_port`."""

    def __init__(self):
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-"))
        self.port, self.starttls_port = tls.free_port(), tls.free_port()
        self.owner = pwd.getpwnam("nobody") if os.getuid() == 0 else pwd.getpwuid(os.getuid())
        self.root.chmod(0o755)
        (self.root / "mail").mkdir()
        os.chown(self.root / "mail", self.owner.pw_uid, self.owner.pw_gid)
        tls.CERTIFICATE.private_key_and_cert_chain_pem.write_to_path(self.root / "server.pem")
        (self.root / "dovecot.conf").write_text(self._config(), encoding="utf-8")
        program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "Dovecot is not installed. `make check-mail` installs it."
        self._process = subprocess.Popen([program, "-F", "-c", self.root / "dovecot.conf"])
        wait_until(self._is_listening, "Dovecot")

    def prepare(self, user):
        """Does nothing, since Dovecot makes a mailbox at its first login."""

    def close(self):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def _config(self):
        return CONFIG.format(
            root=self.root,
            port=self.port,
            starttls_port=self.starttls_port,
            user=self.owner.pw_name,
            group=grp.getgrgid(self.owner.pw_gid).gr_name,
            uid=self.owner.pw_uid,
            gid=self.owner.pw_gid,
            password=tls.PASSWORD,
            folders="\n".join(FOLDER.format(use=use, name=name) for use, name in FOLDERS.items()),
        )

    def _is_listening(self):
        assert self._process.poll() is None, "Dovecot did not start."
        with socket.socket() as probe:
            return probe.connect_ex((tls.HOST, self.port)) == 0
