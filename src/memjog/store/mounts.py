"""What kind of file system a folder is on. Only Linux tells."""

from __future__ import annotations

import os
import re

from memjog.store.files import is_inside

LOCAL = frozenset({"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"})
"""Those that are known to change only through this machine's kernel."""
NETWORKED = frozenset(
    {"9p", "afs", "beegfs", "ceph", "cifs", "drvfs", "gfs2", "glusterfs", "gpfs", "lustre", "nfs", "nfs4", "ocfs2"}
    | {"rclone", "s3fs", "smb3", "smbfs", "sshfs", "vboxsf", "virtiofs"}
)
"""Those that are known to be shared with other machines, or with a virtual machine's host."""

_TABLE = "/proc/self/mounts"


def file_system(path: str) -> str:
    """Its type, such as `ext4` or `sshfs`; empty if it cannot be told. The path need not exist yet."""
    try:
        with open(_TABLE, "rb") as table:
            mounts = [line.split()[1:3] for line in table]
    except OSError:
        return ""
    path, found = os.path.realpath(path), ""
    nearest = 0
    for place, kind in mounts:
        folder = os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), place))
        if len(folder) >= nearest and is_inside(path, folder):  # a later mount hides an earlier one
            nearest, found = len(folder), os.fsdecode(kind)
    return found.removeprefix("fuse.")
